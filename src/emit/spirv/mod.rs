//! Writes SPIR-V straight from legalised IR, in one pass over the module.
//!
//! Each instruction becomes one of SPIR-V, or a few. The writer is closed: what it has no rule for is a [`Fault`] at
//! that place, never a guess. It leaves the module as it is, and keeps nothing between runs.
//!
//! The one thing that SPIR-V asks for and LLVM does not say is what a pointer points to. So every pointer gets the
//! pointee that comes naturally, and is cast wherever a user needs another:
//!
//! ```text
//! %slot = alloca [4 x i32]                      %slot  = OpVariable %ptr_array Function
//! %x = load float, ptr %slot             =>     %cast  = OpBitcast %ptr_float %slot
//!                                               %x     = OpLoad %float %cast Aligned 4
//! ```
//!
//! A pointer that is in memory, in a struct or a result points to `i8`. No choice of a pointee can change what the
//! code does, since each access and each step names its own type.

mod arithmetic;
mod atomics;
mod binary;
mod body;
mod calls;
mod constants;
mod contraction;
mod decorations;
mod functions;
mod kernels;
mod loops;
mod memory;
mod opaque;
mod types;
mod variables;

use std::rc::Rc;

use self::{
    binary::{Binary, Id},
    body::Body,
    calls::Callee,
    contraction::Contraction,
    functions::Signature,
    types::Shape,
};
use crate::{
    ir::{Function, Map, Module, Set, Type, Value},
    target::legal::Obstacle,
};

type Result<T> = std::result::Result<T, Obstacle>;

/// A module in SPIR-V.
pub struct Written {
    pub bytes: Vec<u8>,
    /// The extensions that it declares, sorted.
    pub extensions: Vec<String>,
}

/// Something that cannot be written: at an instruction, a function or a variable.
pub struct Fault<'ir> {
    pub at: Value<'ir>,
    pub obstacle: Obstacle,
}

/// A value in SPIR-V, with its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Operand {
    id: Id,
    ty: Id,
}

/// The state of one run. Each file of this module adds the methods for one kind of thing.
struct Writer<'ir> {
    module: Module<'ir>,
    binary: Binary,
    types: Map<Type<'ir>, Id>,
    shapes: Map<Id, Shape>,
    /// Constants and global variables.
    constants: Map<Value<'ir>, Operand>,
    signatures: Map<Function<'ir>, Rc<Signature>>,
    callees: Map<Function<'ir>, Rc<Result<Callee<'ir>>>>,
    /// The parameters that are pointers in the IR, and of these opaque types in SPIR-V.
    opaque_parameters: Map<Value<'ir>, Id>,
    /// For each function, variable and constant that holds an address: the like that it names.
    references: Map<Id, Vec<Id>>,
    variables: variables::Variables,
    decorations: decorations::Decorations,
    contraction: Contraction,
    /// The function that is being written.
    body: Body<'ir>,
    faults: Vec<Fault<'ir>>,
    reported: Set<(Option<Function<'ir>>, String)>,
}

/// Writes a valid module as SPIR-V 1.`minor_version`, or gives all that stands in the way.
pub fn write(module: Module<'_>, minor_version: u8) -> std::result::Result<Written, Vec<Fault<'_>>> {
    let mut writer = Writer {
        module,
        binary: Binary::new(minor_version),
        types: Map::default(),
        shapes: Map::default(),
        constants: Map::default(),
        signatures: Map::default(),
        callees: Map::default(),
        opaque_parameters: Map::default(),
        references: Map::default(),
        variables: Default::default(),
        decorations: Default::default(),
        contraction: Contraction::of(module),
        body: Body::default(),
        faults: Vec::new(),
        reported: Set::default(),
    };
    writer.source_language();
    writer.find_opaque_parameters();
    writer.global_variables();
    for function in module.definitions() {
        writer.attempt(*function, |writer| writer.define(function));
    }
    if writer.faults.is_empty() {
        writer.entry_points();
    }
    if writer.faults.is_empty() { Ok(writer.binary.finish()) } else { Err(writer.faults) }
}

impl<'ir> Writer<'ir> {
    /// Records the obstacle that `action` meets, once for each function, and gives whether it met none.
    fn attempt(&mut self, at: Value<'ir>, action: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        let outcome = action(self);
        let too_long = self.binary.take_overflow() | self.body.code.take_overflow();
        let Some(obstacle) = outcome.err().or_else(|| too_long.then(binary::too_long)) else { return true };
        if self.reported.insert((at.enclosing_function(), obstacle.cause.clone())) {
            self.faults.push(Fault { at, obstacle });
        }
        false
    }
}

fn refuse<T>(cause: impl Into<String>, remedy: &str) -> Result<T> {
    Err(Obstacle::of(cause, remedy))
}

/// The remedy for what the pipeline would have rewritten.
const LEGALISE: &str = "run `xe-legalize` first, or the whole pipeline";
