//! Finds the dumps of the code that is in a binary. IGC also dumps the SIMD widths and settings that it gave up on.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;

use super::{Binary, KernelInfo};
use crate::{Failure, visa};

/// Set this environment variable to `1`, and IGC dumps what it generates.
pub const DUMP_SWITCH: &str = "IGC_ShaderDumpEnable";
/// The environment variable that names the folder for the dumps.
pub const DUMP_FOLDER: &str = "IGC_DumpToCustomDir";
/// An environment variable and its value, with which IGC saves time by dumping only what the simulator reads.
pub const DUMP_FILTER: (&str, &str) = ("IGC_ShaderDumpRegexFilter", r"\.(visaasm|dat)$");

/// The vISA of a kernel or of a function, with its subroutines.
pub struct Dump {
    pub path: PathBuf,
    pub text: String,
}

/// The files that [`Program::load`](crate::Program::load) uses, for whoever keeps a build and wants no more than these.
///
/// # Errors
/// The binary or the folder is unreadable.
pub fn dumps_in_binary(binary: &[u8], folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let (binary, kernels) = Binary::read(binary)?;
    let mut paths = Vec::new();
    for dumps in read(folder, &binary, &kernels)?.into_values() {
        paths.push(dumps[0].path.with_extension("dat"));
        paths.extend(dumps.into_iter().map(|dump| dump.path));
    }
    Ok(paths)
}

/// For each kernel, its own dump and then those of its functions.
pub fn read(folder: &Path, binary: &Binary, kernels: &[KernelInfo]) -> Result<FxHashMap<String, Vec<Dump>>, Failure> {
    let unreadable = |path: &Path, cause| Failure::bad_build(format!("cannot read {}: {cause}", path.display()));
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause| unreadable(folder, cause))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "visaasm"));
    paths.sort();
    let load = |path: &PathBuf| match fs::read(path) {
        Ok(text) => Ok(Dump { path: path.clone(), text: String::from_utf8_lossy(&text).into_owned() }),
        Err(cause) => Err(unreadable(path, cause)),
    };

    let mut chosen = FxHashMap::default();
    for path in &paths {
        // The machine code that was made from a kernel's dump lies beside it.
        let Ok(machine_code) = fs::read(path.with_extension("dat")) else { continue };
        let dump = load(path)?;
        let name = visa::symbol_of(&dump.text).unwrap_or_default();
        let in_binary = binary.machine_code.get(&name).is_some_and(|code| code.starts_with(&machine_code));
        if !in_binary || machine_code.is_empty() || !kernels.iter().any(|kernel| kernel.name == name) {
            continue;
        }
        let prefix = format!("{}_f", path.with_extension("").display());
        let is_function = |other: &&PathBuf| {
            let other = other.with_extension("");
            other.to_string_lossy().strip_prefix(&prefix).is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let functions = paths.iter().filter(is_function).map(load);
        chosen.insert(name, std::iter::once(Ok(dump)).chain(functions).collect::<Result<_, _>>()?);
    }
    Ok(chosen)
}
