//! What a Rust kernel for an Intel GPU needs. `cargo xelower` builds such a crate for the device. Any other build is
//! for the host, where [`host::launch`] runs the same functions, so that `cargo test` can check them.
//!
//! ```
//! use xelower_device::{Shared, global_id, kernel};
//!
//! #[kernel]
//! pub fn saxpy(a: f32, x: &[f32], y: &[Shared<f32>]) {
//!     let i = global_id(0);
//!     y[i].set(a * x[i] + y[i].get());
//! }
//!
//! let mut y = [1.0; 4];
//! let shared = Shared::slice(&mut y);
//! xelower_device::host::launch([4], [2], || saxpy(2.0, &[0.0, 1.0, 2.0, 3.0], shared));
//! assert_eq!(y, [1.0, 3.0, 5.0, 7.0]);
//! ```
#![no_std]

#[cfg(not(xelower))]
extern crate std;

#[cfg(not(xelower))]
pub mod host;
pub mod sub_group;
pub mod work_group;

mod atomic;
mod collective;
mod heap;
mod ids;
mod maths;
mod memory;
mod printing;

#[cfg(xelower)]
mod builtins;
#[cfg(xelower)]
use builtins as machine;
#[cfg(not(xelower))]
use host::machine;

pub use self::{
    atomic::{AtomicF32, AtomicF64},
    collective::Number,
    ids::{global_id, global_size, group_count, group_id, local_id, local_size},
    maths::Maths,
    memory::{Plain, Sharable, Shared},
    printing::Printable,
};
/// Makes a function a kernel of the same name. It stays an ordinary function too.
///
/// | Parameter | The host passes |
/// |---|---|
/// | `&[T]`, `&[Shared<T>]`, `&[AtomicU32]` | a buffer, and then the number of elements as a `u64` |
/// | `&T`, `*const T`, `*mut T` | a buffer |
/// | `#[local] name: &[Shared<T>]` | the number of elements as a `u64`; and, after all else, that much local memory |
/// | any other type | its bytes, padded to the size that the report gives |
///
/// `#[kernel(work_group_size = [16, 16], sub_group_size = 32)]` requires those sizes. Each is a constant expression,
/// and one dimension needs no brackets.
///
/// All work-items get the same buffers, so none may have a `&mut`:
///
/// ```compile_fail
/// #[xelower_device::kernel]
/// fn fill(out: &mut [u32]) {}
/// ```
pub use xelower_device_macros::kernel;

/// For the macros.
#[doc(hidden)]
pub mod __private {
    pub use xelower_device_macros::printf;

    #[cfg(xelower)]
    pub use crate::builtins::{dynamic_local, printf, require_sub_group_size, require_work_group_size};
    #[cfg(not(xelower))]
    pub use crate::host::machine::{print, require_sub_group_size, require_work_group_size};
    pub use crate::{heap::Heap, memory::LocalCell, printing::fill_template};
}

/// Expands to the first group of tokens on the device, and to the second on the host.
#[cfg(xelower)]
#[doc(hidden)]
#[macro_export]
macro_rules! __device_or_host {
    ({ $($device:tt)* } { $($host:tt)* }) => { $($device)* };
}

/// Expands to the first group of tokens on the device, and to the second on the host.
#[cfg(not(xelower))]
#[doc(hidden)]
#[macro_export]
macro_rules! __device_or_host {
    ({ $($device:tt)* } { $($host:tt)* }) => { $($host)* };
}
