//! The SPIR-V calling convention: how each argument and result of a source-level function is passed.
//!
//! Describe the types with [`Type`], and classify a function with an [`Abi`]. That needs no LLVM. The
//! [`Signature`] then declares the function, reads its arguments, and builds calls and returns through inkwell.
//!
//! ```
//! use xelower::abi::{Abi, Class, Float, Type};
//!
//! let pair = Type::structure([Type::signed(32), Type::float(Float::Single)]);
//! let signature = Abi::HIP.kernel(Type::void(), [Type::pointer(4), pair, Type::bool()]);
//!
//! let [buffer, pair, flag] = signature.arguments() else { unreachable!() };
//! assert_eq!((buffer.class, &buffer.passed), (Class::Direct, &Type::pointer(1)));
//! assert_eq!(pair.class, Class::Indirect { address_space: 0, align: 4, byval: true });
//! assert_eq!(flag.class, Class::Extend { signed: false });
//! ```

mod builder;
mod classify;
mod types;

pub use builder::BuildError;
pub use classify::{Abi, Class, Classified, Signature};
pub use types::{Field, Float, Kind, Record, Type};
