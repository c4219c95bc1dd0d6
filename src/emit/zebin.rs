//! Checks a GPU binary for what `ocloc` lets pass with "Build succeeded": a dropped kernel, an unresolved call.
//!
//! In the zebin format, an ELF file, a kernel's code is the section `.text.NAME`, and whatever IGC could not
//! resolve is an undefined symbol.

use object::{Endianness, Object, ObjectSection, ObjectSymbol, read::elf::ElfFile64};

use crate::{Diagnostic, Error, ir::Set, mangling::demangle};

/// Symbols that the driver fills in when it loads a kernel.
const DRIVER_SYMBOL_PREFIXES: &[&str] = &["__INTEL_", "INTEL_PATCH_"];

pub fn check(binary: &[u8], kernels: &[String]) -> Result<(), Error> {
    let elf = ElfFile64::<Endianness>::parse(binary).map_err(|cause| {
        Diagnostic::error(format!("what ocloc wrote is not a GPU binary: {cause}")).help("check its installation")
    })?;
    let text = |name: object::Result<&[u8]>| String::from_utf8_lossy(name.unwrap_or_default()).into_owned();

    let sections: Set<_> = elf.sections().filter(|it| it.size() > 0).map(|it| text(it.name_bytes())).collect();
    let dropped = kernels.iter().filter(|name| !sections.contains(&format!(".text.{name}"))).map(|name| {
        Diagnostic::error(format!("ocloc reported success, but its binary has no code for kernel `{name}`"))
            .help("IGC drops a kernel whose signature it cannot take; run the whole pipeline, or xe-kernel-abi")
    });

    let undefined = elf.symbols().filter(|symbol| symbol.is_undefined()).map(|symbol| text(symbol.name_bytes()));
    let unresolved = undefined
        .filter(|name| !name.is_empty() && !DRIVER_SYMBOL_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
        .map(|name| {
            Diagnostic::error(format!("ocloc reported success, but left `{}` unresolved", demangle(&name)))
                .help("give its definition as another input, or write SPIR-V and link that later")
        });
    super::fail_on(dropped.chain(unresolved))
}
