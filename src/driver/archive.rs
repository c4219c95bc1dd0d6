//! Finds the bitcode in an archive, such as Rust's `.rlib`.

use object::{
    Object, ObjectSection,
    read::archive::{ArchiveFile, ArchiveMember},
};

use super::{input::Input, sniff::is_bitcode};
use crate::{diagnostic::Diagnostic, ir::Map};

/// Where an object file keeps the bitcode that it was made from.
const EMBEDDED_BITCODE: &str = ".llvmbc";

pub struct Member<'a> {
    pub bitcode: &'a [u8],
    /// What it defines, if the archive has an index.
    pub symbols: Option<Vec<&'a [u8]>>,
}

pub fn is_archive(input: &Input<'_>) -> bool {
    input.bytes.starts_with(&object::archive::MAGIC)
}

/// The members that are bitcode, or have it embedded.
pub fn members<'a>(input: &Input<'a>) -> Result<Vec<Member<'a>>, Diagnostic> {
    let name = input.name;
    let members = parse(input.bytes)
        .map_err(|cause| Diagnostic::error(format!("`{name}` is a damaged archive: {cause}")).help("write it again"))?;
    if members.is_empty() {
        return Err(Diagnostic::error(format!("`{name}` is an archive that holds no LLVM bitcode"))
            .help("use `cargo xelower`; or build it with `-Clinker-plugin-lto` for rustc, or `-flto` for clang"));
    }
    Ok(members)
}

fn parse(bytes: &[u8]) -> object::Result<Vec<Member<'_>>> {
    let archive = ArchiveFile::parse(bytes)?;
    let start = |member: &ArchiveMember<'_>| member.file_range().0;
    let mut index = None;
    for symbol in archive.symbols()?.into_iter().flatten() {
        let symbol = symbol?;
        let owner = start(&archive.member(symbol.offset())?);
        index.get_or_insert_with(Map::<_, Vec<_>>::default).entry(owner).or_default().push(symbol.name());
    }
    let mut members = Vec::new();
    for member in archive.members() {
        let member = member?;
        let contents = member.data(bytes)?;
        let embedded = || object::File::parse(contents).ok()?.section_by_name(EMBEDDED_BITCODE)?.data().ok();
        if let Some(bitcode) = Some(contents).filter(|it| is_bitcode(it)).or_else(embedded).filter(|it| is_bitcode(it))
        {
            let symbols = index.as_mut().map(|index| index.remove(&start(&member)).unwrap_or_default());
            members.push(Member { bitcode, symbols });
        }
    }
    Ok(members)
}
