//! Decides how each kernel parameter travels from the host.
//!
//! IGC does not copy a `byval` struct: it passes each scalar in it in a register of its own. So padding is lost,
//! though a union may keep data there; a long byte array overflows the registers; and `align` is ignored. A struct
//! keeps its type where none of that matters. Any other value travels in a *carrier*: integers of the same size.

use crate::{
    analysis::{
        host_layout::{HostLayout, Leaf, leaves},
        kernel_arguments::{KernelArgument, Passing, classify, is_plain_number},
    },
    ir::{Context, Function, Module, Opcode, Set, Space, Type, TypeKind, Value},
};

/// How many scalars of under 32 bits one argument may have. Each takes 32 bits of IGC's registers.
const MOST_NARROW_SCALARS: u64 = 16;

/// How a parameter that has to change travels.
#[derive(Clone, Copy)]
pub enum Plan<'ir> {
    /// As a global pointer.
    Buffer,
    /// As this integer, in its low bits.
    Integer(Type<'ir>),
    /// As a `byval` struct of type `carrier`. The host sees `source`, at this alignment. The body took either
    /// a pointer to a copy, or the value itself.
    Struct { carrier: Type<'ir>, source: Type<'ir>, align: u64, was_copy: bool },
}

/// A plan for each parameter; `None` for one that stays as it is.
pub fn parameters(kernel: Function<'_>, fp64: bool) -> Vec<Option<Plan<'_>>> {
    let planner = Planner { module: kernel.module(), fp64 };
    classify(kernel).iter().map(|argument| planner.plan(argument)).collect()
}

struct Planner<'ir> {
    module: Module<'ir>,
    fp64: bool,
}

impl<'ir> Planner<'ir> {
    fn plan(&self, argument: &KernelArgument<'ir>) -> Option<Plan<'ir>> {
        let (parameter, ty) = (argument.parameter, argument.parameter.ty());
        match argument.passing {
            Passing::Unplaced(Space::GENERIC) => Some(Plan::Buffer),
            Passing::Number if !self.device_has(ty) => Some(self.in_carrier(ty)),
            Passing::Other if ty.is_sized() => Some(self.in_carrier(ty)),
            Passing::Copy { ty: source, align, is_private_byval } if source.is_sized() => {
                let is_done = HostLayout::recorded(parameter.function(), argument.index).is_some();
                let carrier = self.carrier(source, align, Some(parameter));
                let works = is_done || (carrier == source && align <= self.module.alignment_of(source));
                (!(is_private_byval && works)).then_some(Plan::Struct { carrier, source, align, was_copy: true })
            }
            // What cannot be helped, such as a pointer into an unknown space, is left to `xe-check`.
            _ => None,
        }
    }

    fn in_carrier(&self, ty: Type<'ir>) -> Plan<'ir> {
        let size = self.module.size_of(ty);
        if ty.primitive_bits().is_some() && matches!(size, 1 | 2 | 4 | 8) {
            return Plan::Integer(ty.context().int(8 * size as u32));
        }
        let align = self.module.alignment_of(ty);
        Plan::Struct { carrier: self.carrier(ty, align, None), source: ty, align, was_copy: false }
    }

    /// The struct that a value travels as. `address` is how the body reaches its bytes, if it can.
    fn carrier(&self, source: Type<'ir>, align: u64, address: Option<Value<'ir>>) -> Type<'ir> {
        let (context, size) = (source.context(), self.module.size_of(source));
        let leaves = leaves(self.module, source);
        let data_bytes: u64 = leaves.iter().map(|leaf| leaf.count * self.module.store_size_of(leaf.ty)).sum();
        let keeps_type = !leaves.is_empty()
            && self.is_plain(source)
            && narrow_scalars(&leaves) <= MOST_NARROW_SCALARS
            && (data_bytes == size || address.is_none_or(|address| self.reads_only_fields(address, &leaves)));
        match source.kind() {
            TypeKind::Struct if keeps_type => source,
            _ if keeps_type && align <= self.module.alignment_of(source) => context.structure(&[source], false),
            _ => integers_of_size(context, size),
        }
    }

    fn device_has(&self, ty: Type<'ir>) -> bool {
        self.fp64 || ty.scalar().kind() != TypeKind::Double
    }

    /// Whether SPIR-V has every part of this type, and lays it out as the module does.
    fn is_plain(&self, whole: Type<'ir>) -> bool {
        let (mut pending, mut seen) = (vec![whole], Set::default());
        while let Some(ty) = pending.pop() {
            let (size, align) = (self.module.size_of(ty), self.module.alignment_of(ty));
            if ty.is_aggregate() && size > 0 && !ty.is_packed() {
                pending.extend(ty.parts().into_iter().filter(|&part| seen.insert(part)));
                continue;
            }
            let is_shared_pointer =
                matches!(ty.kind(), TypeKind::Pointer(Space::GLOBAL | Space::CONSTANT | Space::GENERIC));
            if !(is_shared_pointer || (is_plain_number(ty) && self.device_has(ty))) || size != align {
                return false;
            }
        }
        true
    }

    /// Whether every use of `address` is an access within one field, so that the padding is never seen.
    fn reads_only_fields(&self, address: Value<'ir>, leaves: &[Leaf<'ir>]) -> bool {
        let within_a_field = |offset: i64, ty: Type<'ir>| {
            let Ok(offset) = u64::try_from(offset) else { return false };
            let Some(leaf) = leaves[..leaves.partition_point(|leaf| leaf.offset <= offset)].last() else {
                return false;
            };
            let (stride, inside) = (self.module.size_of(leaf.ty), offset - leaf.offset);
            inside / stride < leaf.count
                && inside % stride + self.module.store_size_of(ty) <= self.module.store_size_of(leaf.ty)
        };
        let mut pending = vec![(address, 0i64)];
        while let Some((pointer, offset)) = pending.pop() {
            for slot in pointer.uses() {
                let user = slot.user;
                match user.opcode() {
                    Some(Opcode::AddrSpaceCast) => pending.push((user, offset)),
                    Some(Opcode::Gep) => match user.gep_offset(self.module) {
                        (bytes, variables) if variables.is_empty() => pending.push((user, offset.wrapping_add(bytes))),
                        _ => return false,
                    },
                    _ if user.address_index() == Some(slot.index) && within_a_field(offset, user.accessed_type()) => {}
                    _ => return false,
                }
            }
        }
        true
    }
}

fn narrow_scalars(leaves: &[Leaf<'_>]) -> u64 {
    let narrow = leaves.iter().filter(|leaf| leaf.ty.scalar().primitive_bits().is_some_and(|bits| bits < 32));
    narrow.map(|leaf| leaf.count * u64::from(leaf.ty.lanes().unwrap_or(1))).sum()
}

/// A struct of few integers and no padding. A host cannot pass zero bytes, so it has at least one.
fn integers_of_size(context: Context<'_>, size: u64) -> Type<'_> {
    let size = size.max(1);
    let word = 1 << size.trailing_zeros().min(3);
    let words = |bytes: u64, count| context.int(8 * bytes as u32).array(count);
    if word >= 4 || size / word <= MOST_NARROW_SCALARS {
        return context.structure(&[words(word, size / word)], false);
    }
    context.structure(&[words(8, size / 8), words(1, size % 8)], true)
}
