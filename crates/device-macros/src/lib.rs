//! The macros of `xelower-device`, which documents them. With no dependency, a kernel's first build needs no download.

mod kernel;
mod printf;
mod tokens;

use proc_macro::TokenStream;

/// Makes a function a kernel.
#[proc_macro_attribute]
pub fn kernel(settings: TokenStream, function: TokenStream) -> TokenStream {
    kernel::expand(settings, function).unwrap_or_else(tokens::Mistake::report)
}

/// Takes the path of the device crate, the line's ending, and the arguments of `print!`.
#[doc(hidden)]
#[proc_macro]
pub fn printf(input: TokenStream) -> TokenStream {
    printf::expand(input).unwrap_or_else(tokens::Mistake::report)
}
