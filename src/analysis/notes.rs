//! What one pass has to tell a later one. It is written in the module, so that passes do the same whether they run in
//! one go or one at a time.

use crate::ir::Module;

#[derive(Clone, Copy)]
pub enum Note {
    /// The module came with flat pointers, as host code does.
    HostCode,
    /// Its barriers were not `convergent`, so its optimiser may have copied them.
    UnprotectedBarriers,
    /// No optimiser has run on the functions that lead to them.
    UnoptimisedBarriers,
    /// Its kernels follow CUDA's rules: a warp has 32 lanes, and no barrier waits for a work-item that has returned.
    Warps,
    /// A division or a square root without `!fpmath` has not lost it, and is exact.
    SettledAllowances,
    /// The optimiser has run on this host code, and wants its lifetime markers kept.
    Optimised,
}

impl Note {
    const ALL: [Self; 6] = [
        Self::Warps,
        Self::HostCode,
        Self::UnprotectedBarriers,
        Self::UnoptimisedBarriers,
        Self::SettledAllowances,
        Self::Optimised,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Warps => "xelower.warps",
            Self::HostCode => "xelower.host_code",
            Self::UnprotectedBarriers => "xelower.unprotected_barriers",
            Self::UnoptimisedBarriers => "xelower.unoptimised_barriers",
            Self::SettledAllowances => "xelower.settled_allowances",
            Self::Optimised => "xelower.optimised",
        }
    }

    pub fn is_in(self, module: Module<'_>) -> bool {
        !module.named_metadata(self.name()).is_empty()
    }

    pub fn add_to(self, module: Module<'_>) {
        if !self.is_in(module) {
            module.add_named_metadata(self.name(), &[]);
        }
    }

    pub fn erase_all(module: Module<'_>) {
        Self::ALL.iter().for_each(|note| module.erase_named_metadata(note.name()));
    }
}
