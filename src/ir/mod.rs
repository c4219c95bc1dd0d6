//! Wrappers over LLVM's C API and the C++ shim. With the plugin's entry, this is the crate's only `unsafe`.
//!
//! inkwell panics on target-extension types, tokens and metadata, which real kernels hold, so the passes use
//! these handles instead. A handle is a copyable non-null pointer, tied to the lifetime of its module.
//!
//! Two rules make the calls sound:
//! - A method that LLVM defines for one kind of value or type asserts that kind first.
//! - A handle is not used after its object is erased, or after [`Module::run_llvm_passes`]. The types cannot
//!   enforce this, which is why the layer is private to the crate. `scripts/memcheck` checks it.
#![allow(unsafe_code)]

/// Calls LLVM with handles of this module.
macro_rules! ffi {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: the arguments are live handles of the kind that the function takes, by the two rules above,
        // or buffers that outlive the call.
        unsafe { $function($($argument),*) }
    };
}

/// Defines a handle around one of LLVM's pointer types.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($raw:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'ir>($raw, std::marker::PhantomData<&'ir ()>);

        impl $name<'_> {
            pub(super) fn maybe(raw: $raw) -> Option<Self> {
                (!raw.is_null()).then_some(Self(raw, std::marker::PhantomData))
            }

            #[track_caller]
            pub(super) fn new(raw: $raw) -> Self {
                Self::maybe(raw).expect(concat!("LLVM gave no ", stringify!($name)))
            }

            pub(super) fn raw(self) -> $raw {
                self.0
            }
        }
    };
}

mod annotations;
mod attributes;
mod block;
mod builder;
mod constants;
mod control_flow;
mod errors;
mod float;
mod function;
mod global;
mod instruction;
mod interop;
mod loop_exits;
mod memory;
mod module;
mod opcode;
mod optimiser;
mod reader;
mod rmw;
mod shim;
mod space;
mod transforms;
mod types;
mod value;

use std::ffi::{CStr, CString, c_char};

use inkwell::llvm_sys::core::LLVMDisposeMessage;

pub use annotations::{Flags, SourceLine};
pub use attributes::Slot;
pub use block::Block;
pub use builder::Builder;
pub use function::{CallingConvention, Function};
pub use global::{Global, Linkage};
pub use instruction::SourceFrame;
#[cfg(feature = "plugin")]
pub use interop::foreign_llvm;
pub use interop::with_raw_module;
pub use loop_exits::LoopExit;
pub use memory::Ordering;
pub use module::Module;
pub use opcode::{FloatPredicate, IntPredicate, Opcode};
pub use optimiser::{Optimiser, Unrolling};
pub use reader::{ReadError, Record, llvm_version, read_lazily, records_of_constants};
pub use rmw::RmwOp;
pub use space::Space;
pub use types::{Context, Type, TypeKind};
pub use value::{Use, Value};

/// A map keyed by handles. Its order depends on addresses, so output must never follow it.
pub type Map<K, V> = rustc_hash::FxHashMap<K, V>;
/// A set of handles; see [`Map`].
pub type Set<K> = rustc_hash::FxHashSet<K>;

/// Copies and frees a string that LLVM allocated for the caller.
fn take_message(message: *mut c_char) -> String {
    // SAFETY: LLVM's messages are non-null and end in a zero byte.
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    ffi!(LLVMDisposeMessage(message));
    text
}

/// Copies a string that LLVM keeps.
fn copy_text(text: *const c_char, length: usize) -> String {
    if length == 0 {
        return String::new();
    }
    // SAFETY: LLVM gave this pointer with this length, and nothing has changed its owner since.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(text.cast(), length) }).into_owned()
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("no zero byte is left")
}
