//! The variables and stack slots that constructors have read or written so far.

use std::collections::hash_map::Entry;

use crate::{
    analysis::accesses::base_and_offset,
    dialect::machine::LOCAL_SECTION,
    ir::{Global, Map, Module, Set, Space, Value},
    rebuild::{image::Image, memory::alignment_at, variables::replace},
};

/// The most bytes of one variable or slot.
pub const LARGEST_OBJECT: u64 = 1 << 26;

pub struct Memory<'ir> {
    module: Module<'ir>,
    images: Map<Global<'ir>, Image<'ir>>,
    written: Set<Global<'ir>>,
    /// What a constructor that could not be run may have written.
    unknown: Set<Global<'ir>>,
    /// A variable stands for each stack slot, by its `alloca` or parameter and the depth of the call.
    slots: Map<(Value<'ir>, usize), Global<'ir>>,
}

impl<'ir> Memory<'ir> {
    pub fn new(module: Module<'ir>) -> Self {
        let (images, written, unknown, slots) = Default::default();
        Self { module, images, written, unknown, slots }
    }

    pub fn slot(&mut self, holder: Value<'ir>, depth: usize, size: u64) -> Option<Value<'ir>> {
        let (module, space) = (self.module, holder.ty().space().filter(|_| size <= LARGEST_OBJECT)?);
        let slot = *self.slots.entry((holder, depth)).or_insert_with(|| {
            let slot = module.add_global("slot", module.context().int(8).array(size), space);
            slot.set_initializer(slot.value_type().zero());
            slot.make_internal();
            slot
        });
        (module.size_of(slot.value_type()) == size).then_some(*slot)
    }

    /// The object that a pointer is into, and the offset.
    pub fn locate(&self, pointer: Value<'ir>) -> Option<(Global<'ir>, usize)> {
        let (base, offset) = base_and_offset(self.module, pointer);
        Some((base.as_global()?, offset? as usize))
    }

    pub fn at(&mut self, pointer: Value<'ir>) -> Option<(&mut Image<'ir>, usize)> {
        let (variable, offset) = self.locate(pointer).filter(|(variable, _)| !self.unknown.contains(variable))?;
        let image = match self.images.entry(variable) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let is_per_group = variable.space() == Space::LOCAL || variable.section() == LOCAL_SECTION;
                let first = variable.initializer().filter(|_| !is_per_group && !variable.is_thread_local())?;
                (self.module.size_of(first.ty()) <= LARGEST_OBJECT).then_some(())?;
                new.insert(Image::of(self.module, first)?)
            }
        };
        Some((image, offset))
    }

    pub fn write(&mut self, pointer: Value<'ir>, part: &Image<'ir>) -> Option<()> {
        let (image, offset) = self.at(pointer)?;
        image.write(offset, part)?;
        self.written.insert(self.locate(pointer)?.0);
        Some(())
    }

    pub fn forget(&mut self, variable: Global<'ir>) {
        self.unknown.insert(variable);
    }

    /// Makes what was written the initialisers.
    pub fn commit(self) {
        let slots: Set<_> = self.slots.into_values().collect();
        let mut changed = self.module.globals();
        changed.retain(|it| self.written.contains(it) && !self.unknown.contains(it) && !slots.contains(it));
        // Replacing a variable frees the constants that name it, so each value waits in a variable of its own.
        let hold = |variable: &Global<'ir>| {
            let word = self.module.context().int(8 * alignment_at(variable.effective_alignment(), 8) as u32);
            let value = self.images[variable].constant(word);
            let holder = self.module.add_global("", value.ty(), Space::PRIVATE);
            holder.set_initializer(value);
            holder
        };
        let holders: Vec<_> = changed.iter().map(hold).collect();
        for (variable, holder) in changed.into_iter().zip(holders) {
            replace(variable, holder.value_type(), holder.initializer());
            holder.erase_symbol();
        }
    }
}
