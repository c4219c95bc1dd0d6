//! The sources of `xelower-device` and `xelower-build`. No registry has them, so this program carries them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::workspace::Package;
use crate::{cli::console, diagnostic::Diagnostic};

/// Each file's path under `crates/`, and its text. Cargo leaves them out of a packaged xelower.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/own_crates.rs"));

/// Whether the package's sources name the device crate, though its manifest does not.
pub fn needs_device_crate(package: &Package) -> bool {
    let sources = package.library().and_then(|library| library.src_path.parent());
    !package.depends_on("xelower-device") && sources.is_some_and(names_device_crate)
}

fn names_device_crate(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| match entry.path() {
        path if entry.file_type().is_ok_and(|it| it.is_dir()) => {
            !path.join("CACHEDIR.TAG").exists() && names_device_crate(&path)
        }
        path if path.extension().is_some_and(|it| it == "rs") => {
            fs::read_to_string(path).is_ok_and(|text| text.contains("xelower_device"))
        }
        _ => false,
    })
}

/// Gives its manifest.
pub fn unpack_device_crate(folder: &Path) -> Result<PathBuf, Diagnostic> {
    unpack(folder)?;
    // Or Cargo would take the crates for stray members of the user's workspace.
    write(&folder.join("Cargo.toml"), "[workspace]\nmembers = [\"device\"]\nresolver = \"3\"\n")?;
    Ok(folder.join("device/Cargo.toml"))
}

pub fn vendor(folder: &Path) -> Result<(), Diagnostic> {
    let is_foreign = |name: &&str| {
        fs::read_dir(folder.join(name)).is_ok_and(|mut entries| entries.next().is_some())
            && !fs::read_to_string(folder.join(name).join("Cargo.toml"))
                .is_ok_and(|manifest| manifest.contains(&format!("name = \"xelower-{name}\"")))
    };
    if let Some(name) = FILES.iter().filter_map(|(path, _)| path.split('/').next()).find(is_foreign) {
        let message = format!("`{}` holds something else", folder.join(name).display());
        return Err(Diagnostic::error(message).help("name a new folder"));
    }
    unpack(folder)?;
    let [device, build] = ["device", "build"].map(|name| folder.join(name));
    console::print(&format!(
        "For kernels:  cargo add --path {device:?}\nFor build.rs: cargo add --build --path {build:?}"
    ));
    Ok(())
}

fn unpack(folder: &Path) -> Result<(), Diagnostic> {
    if FILES.is_empty() {
        return Err(Diagnostic::error("this xelower was built without the sources of xelower-device")
            .help("depend on `crates/device` of xelower's repository, by path or by git"));
    }
    FILES.iter().try_for_each(|(path, text)| write(&folder.join(path), text))
}

/// Leaves a file that is up to date alone, since Cargo goes by its time.
fn write(path: &Path, text: &str) -> Result<(), Diagnostic> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    (fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, text)))
        .map_err(|cause| Diagnostic::error(format!("cannot write `{}`: {cause}", path.display())))
}
