//! Temporary directories, for tools that want files.

use std::path::{Path, PathBuf};

/// A directory that is removed on drop.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// Makes an empty directory. Panics if it cannot, since no test could go on.
    pub fn new() -> Self {
        Self(tempfile::TempDir::with_prefix("xelower-").expect("a scratch directory"))
    }

    /// The directory itself.
    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    /// The path of a file in the directory, which need not exist.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir().join(name)
    }

    /// Writes a file and returns its path. Panics if it cannot.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::write(&path, contents).expect("a writable scratch directory");
        path
    }
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

/// The files in `dir` with such a name, sorted.
pub(crate) fn files_ending_in(dir: &Path, suffix: &str) -> anyhow::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(dir)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().ends_with(suffix) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}
