//! Has Cargo build a package, and finds the libraries that come of it.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use clap::ArgMatches;
use serde::Deserialize;

use super::{
    flags, own_crates,
    tools::{output, tool},
    workspace::{Package, Target, Workspace},
    wrapper,
};
use crate::{cli::Failure, diagnostic::Diagnostic};

/// How the names start of the toolchain's libraries that `std` does not use, or that xelower stands in for. Any other
/// may hold an instance of a generic function that unoptimised code shares.
const NOT_FOR_KERNELS: [&str; 6] =
    ["compiler_builtins-", "getopts-", "panic_", "proc_macro-", "profiler_builtins-", "test-"];

/// One crate of the kernels' build.
pub struct Library {
    pub name: String,
    /// Its package and version, for messages.
    pub title: String,
    /// Where its manifest is.
    folder: PathBuf,
    pub rlib: PathBuf,
    is_local: bool,
}

/// The message by which Cargo tells what it has built, or found fresh.
#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    manifest_path: PathBuf,
    target: Target,
    filenames: Vec<PathBuf>,
}

pub struct Cargo {
    triple: String,
    /// Ours, within the user's target folder.
    folder: PathBuf,
    flags: Vec<OsString>,
}

impl Cargo {
    pub fn new(matches: &ArgMatches, folder: &Path) -> Result<Self, Failure> {
        let triple = match matches.get_one::<String>("target") {
            Some(triple) => triple.clone(),
            None => output(tool("rustc").args(["--print", "host-tuple"]))?.trim().to_owned(),
        };
        let folder = fs::create_dir_all(folder)
            .and_then(|()| folder.canonicalize())
            .map_err(|cause| Diagnostic::error(format!("cannot make the folder `{}`: {cause}", folder.display())))?;
        Ok(Self { triple, folder, flags: flags::named(flags::FOR_ANY_CALL, matches) })
    }

    fn build_folder(&self) -> PathBuf {
        self.folder.join(format!("build-{:08x}", wrapper::fingerprint()))
    }

    /// The package's own library comes first.
    pub fn build(&self, package: &Package, matches: &ArgMatches) -> Result<Vec<Library>, Failure> {
        let profile = matches.get_one::<String>("profile").map_or("release", String::as_str);
        let mut cargo = self.rustc(&package.manifest_path, profile)?;
        cargo.args(&self.flags).args(flags::named(flags::FOR_THE_BUILD, matches));
        let mut supplied = Vec::new();
        if own_crates::needs_device_crate(package) {
            let manifest = own_crates::unpack_device_crate(&self.folder.join("crates"))?;
            supplied = self.libraries(self.rustc(&manifest, "release")?.args(["--offline", "--quiet"]))?;
            let spell = |start: &str, path: &Path| OsString::from_iter([start.as_ref(), path.as_os_str()]);
            cargo.arg("--").arg(spell("--extern=xelower_device=", &supplied[0].rlib));
            cargo.arg(spell("-Ldependency=", &self.build_folder().join("release/deps")));
            // Cargo does not know of this dependency, but rebuilds the crate when a flag changes.
            let built = fs::metadata(&supplied[0].rlib).and_then(|it| it.modified()).ok();
            cargo.arg(format!("--cfg=xelower_device_built=\"{built:?}\""));
        }
        Ok(self.libraries(&mut cargo)?.into_iter().chain(supplied).collect())
    }

    fn rustc(&self, manifest: &Path, profile: &str) -> Result<Command, Diagnostic> {
        let mut cargo = tool("cargo");
        cargo.args(["rustc", "--lib", "--crate-type=lib", "--message-format=json-render-diagnostics"]);
        cargo.args(["--profile", profile, "--target", &self.triple]).arg("--manifest-path").arg(manifest);
        cargo.arg("--target-dir").arg(self.build_folder()).env("CARGO_BUILD_BUILD_DIR", self.build_folder());
        wrapper::install(&mut cargo)
            .map_err(|cause| Diagnostic::error(format!("cannot find this program: {cause}")))?;
        Ok(cargo)
    }

    fn libraries(&self, cargo: &mut Command) -> Result<Vec<Library>, Failure> {
        let for_device = self.build_folder().join(&self.triple);
        let library = |line| {
            let Artifact { package_id, manifest_path, target, filenames } = serde_json::from_str(line).ok()?;
            let is_rlib =
                |file: &PathBuf| file.starts_with(&for_device) && file.extension().is_some_and(|it| it == "rlib");
            Some(Library {
                name: target.name.replace('-', "_"),
                title: title(&package_id),
                folder: manifest_path.with_file_name(""),
                rlib: filenames.into_iter().find(is_rlib)?,
                is_local: package_id.starts_with("path+"),
            })
        };
        let mut libraries: Vec<_> = output(cargo)?.lines().filter_map(library).collect();
        // Cargo copies only the root out of `deps`. The order must not depend on which compiler finished first.
        libraries.sort_by_cached_key(|it| (it.rlib.components().count(), it.title.clone()));
        if libraries.is_empty() { Err(Diagnostic::error("Cargo built no library").into()) } else { Ok(libraries) }
    }

    pub fn standard_libraries(&self) -> Result<Vec<PathBuf>, Failure> {
        let folder = output(tool("rustc").args(["--print", "target-libdir", "--target", &self.triple]))?;
        let folder = folder.trim_end_matches('\n');
        let entries =
            fs::read_dir(folder).map_err(|cause| Diagnostic::error(format!("cannot list `{folder}`: {cause}")))?;
        let mut libraries: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        libraries.retain(|path| {
            let name = path.file_name().and_then(|file| file.to_str()?.strip_suffix(".rlib")?.strip_prefix("lib"));
            name.is_some_and(|name| !NOT_FOR_KERNELS.iter().any(|start| name.starts_with(start)))
        });
        libraries.sort();
        Ok(libraries)
    }
}

/// An id is a URL, `#`, and `name@version`. The name is left out if the URL ends in it.
fn title(id: &str) -> String {
    let (url, rest) = id.rsplit_once('#').unwrap_or(("", id));
    let last_part = url.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let (name, version) = rest.split_once('@').unwrap_or((last_part, rest));
    format!("`{name}` {version}")
}

/// Lists the files whose change calls for a new build.
pub fn write_sources(path: &Path, workspace: &Workspace, libraries: &[Library]) -> Result<(), Diagnostic> {
    // Cargo's own list for the root has the sources of every local crate, and what their build scripts watch.
    let rule = fs::read_to_string(libraries[0].rlib.with_extension("d")).unwrap_or_default().replace("\\ ", "\0");
    let sources = rule.lines().take(1).flat_map(|line| line.split(' ').skip(1)).map(|it| it.replace('\0', " ").into());
    let manifests = libraries.iter().filter(|it| it.is_local).map(|it| it.folder.join("Cargo.toml"));
    let of_workspace = ["Cargo.toml", "Cargo.lock"].map(|name| workspace.workspace_root.join(name));
    let files = sources.chain(manifests).chain(of_workspace).filter(|file: &PathBuf| file.exists());
    fs::write(path, files.map(|file| format!("{}\n", file.display())).collect::<String>())
        .map_err(|cause| Diagnostic::error(format!("cannot write `{}`: {cause}", path.display())))
}
