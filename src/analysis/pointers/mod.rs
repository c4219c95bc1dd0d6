//! Where generic pointers come from.
//!
//! [`flow`] reduces the module to a graph of how pointers move. [`slots`] adds the moves that go through private
//! memory. [`variants`] then sends [`Origins`] along that graph, once for each way in which a function is called.

pub mod flow;
mod slots;
pub mod variants;

use crate::{
    ir::{Space, Value},
    target::{mangling::base_name, spirv::STORAGE_CLASSES},
};

/// The set of memories that a generic pointer may point into, and whether it may be null.
/// Empty means that it never has a defined value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origins(u8);

impl Origins {
    pub const NULL: Self = Self(1 << 4);
    pub const ANY: Self = Self(0x1f);

    pub fn of(space: Space) -> Self {
        if space.0 < Space::GENERIC.0 { Self(1 << space.0) } else { Self::ANY }
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether a pointer may point into `space`. Constant memory is a part of global memory.
    pub fn may_be_in(self, space: Space) -> bool {
        self.0 & Self::of(space).0 != 0 || (space == Space::GLOBAL && self.may_be_in(Space::CONSTANT))
    }

    /// The one space that an access through the pointer goes to. With no origin but null, any will do.
    pub fn accessed_space(self) -> Option<Space> {
        let fits = |allowed: Self| allowed.with(Self::NULL).with(self) == allowed.with(Self::NULL);
        let exact =
            [Space::GLOBAL, Space::CONSTANT, Space::LOCAL, Space::PRIVATE].into_iter().find(|&it| fits(Self::of(it)));
        exact.or(fits(Self::of(Space::GLOBAL).with(Self::of(Space::CONSTANT))).then_some(Space::GLOBAL))
    }

    /// The space that the pointer itself can be given. A local or private pointer that may be null stays generic:
    /// IGC would tag it on the way back, and it would no longer be null.
    pub fn space(self) -> Option<Space> {
        let may_be_null = self.with(Self::NULL) == self;
        let keeps_null = |space: &Space| matches!(*space, Space::GLOBAL | Space::CONSTANT);
        self.accessed_space().filter(|space| self.may_be_in(*space) && (!may_be_null || keeps_null(space)))
    }

    /// Forgets what would not change the code of a function that is given this pointer.
    fn as_argument(self) -> Self {
        match (self.space(), self.accessed_space()) {
            (Some(space), _) => Self::of(space),
            (None, Some(_)) => self.with(Self::NULL),
            (None, None) => Self::ANY,
        }
    }
}

/// For a call of `to_global`, `to_local` or `to_private` in any spelling, the space that it asks about.
pub fn tested_space(call: Value<'_>) -> Option<Space> {
    let callee = call.callee().filter(|callee| callee.is_declaration() && call.ty().is_pointer())?;
    call.arguments()
        .first()
        .filter(|pointer| pointer.ty().is_pointer() && pointer.ty().space() == Some(Space::GENERIC))?;
    let symbol = callee.name();
    let prefixes =
        ["to_", "__to_", "__builtin_IB_to_", "__spirv_GenericCastToPtrExplicit_To", "__spirv_GenericCastToPtr_To"];
    let asked = prefixes.iter().find_map(|prefix| base_name(&symbol).strip_prefix(prefix))?;
    let (space, _, _) = STORAGE_CLASSES.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(asked))?;
    (call.ty().space() == Some(*space)).then_some(*space)
}
