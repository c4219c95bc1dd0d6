//! What `cargo metadata` says of the workspace, and which of its packages is meant.

use std::path::PathBuf;

use clap::ArgMatches;
use serde::Deserialize;

use super::{flags, tools};
use crate::{cli::Failure, diagnostic::Diagnostic};

#[derive(Deserialize)]
pub struct Workspace {
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    packages: Vec<Package>,
    workspace_default_members: Vec<String>,
}

#[derive(Deserialize)]
pub struct Package {
    pub id: String,
    name: String,
    pub manifest_path: PathBuf,
    targets: Vec<Target>,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    kind: Vec<String>,
    pub src_path: PathBuf,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    /// None for one that the library itself has.
    kind: Option<String>,
}

impl Workspace {
    pub fn find(matches: &ArgMatches) -> Result<Self, Failure> {
        let mut cargo = tools::tool("cargo");
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        cargo.args(flags::named(&[flags::FOR_ANY_CALL, &["manifest-path"]].concat(), matches));
        serde_json::from_str(&tools::output(&mut cargo)?)
            .map_err(|cause| Diagnostic::error(format!("cannot read what `cargo metadata` printed: {cause}")).into())
    }

    /// The package of this name, or else the only library among those that Cargo would build here.
    pub fn package(&self, name: Option<&String>) -> Result<&Package, Diagnostic> {
        let is_meant = |package: &&Package| match name {
            Some(name) => name.split('@').next() == Some(&package.name),
            None => self.workspace_default_members.contains(&package.id),
        };
        let meant: Vec<_> = self.packages.iter().filter(is_meant).collect();
        let libraries: Vec<_> = meant.iter().filter(|package| package.library().is_some()).collect();
        let problem = match (&libraries[..], &meant[..], name) {
            ([only], ..) => return Ok(only),
            (_, [], Some(name)) => format!("the workspace has no package `{name}`"),
            (_, [only], _) => format!("the package `{}` has no library", only.name),
            _ => "cannot tell which package of the workspace has the kernels".into(),
        };
        let choices: Vec<_> = self.packages.iter().filter(|it| it.library().is_some()).map(|it| &*it.name).collect();
        Err(Diagnostic::error(problem).help(match choices.is_empty() {
            true => "kernels go in a library crate, with a `src/lib.rs`".into(),
            false => format!("name a library with `--package`: {}", choices.join(", ")),
        }))
    }
}

impl Package {
    pub fn library(&self) -> Option<&Target> {
        self.targets.iter().find(|target| target.kind.iter().any(|kind| kind.ends_with("lib")))
    }

    pub fn depends_on(&self, name: &str) -> bool {
        self.dependencies.iter().any(|dependency| dependency.name == name && dependency.kind.is_none())
    }
}
