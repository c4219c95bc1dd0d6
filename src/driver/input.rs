//! What a job reads.

/// One module for [`compile`](crate::compile).
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub(super) name: &'a str,
    pub(super) bytes: &'a [u8],
}

impl<'a> Input<'a> {
    /// LLVM IR, as text or as bitcode, or an archive of bitcode such as an `.rlib`. Messages call it by `name`.
    pub fn new(name: &'a str, bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, bytes: bytes.as_ref() }
    }
}
