//! Writes results so that a failure leaves existing files as they were.

use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::{STANDARD_STREAM, cleanup};
use crate::diagnostic::Diagnostic;

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(PartialEq, Eq)]
pub enum Destination {
    StandardOutput,
    /// A device, a FIFO or an open descriptor, which has to be written in place.
    Stream(PathBuf),
    /// A regular file, present or not, by its path without symbolic links. A temporary file is renamed to it.
    File(PathBuf),
}

impl Destination {
    /// Finds out, without changing anything, whether `path` can be written.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        if path == STANDARD_STREAM {
            return Ok(Self::StandardOutput);
        }
        Self::probe(path).map_err(|cause| unwritable(path, &cause))
    }

    fn probe(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            other => Some(other?),
        };
        if existing.as_ref().is_some_and(|it| it.is_dir()) || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let target = follow_links(path)?;
        if target.starts_with("/proc") || existing.as_ref().is_some_and(|it| !it.is_file()) {
            return existing.map(|_| Self::Stream(path.to_owned())).ok_or(io::ErrorKind::NotFound.into());
        }
        if existing.is_some() {
            // A rename would replace a write-protected file too.
            File::options().write(true).open(&target)?;
        }
        tempfile::tempfile_in(directory_of(&target))?;
        Ok(Self::File(target))
    }

    /// Writes a stream at once. For a file, gives the temporary file that is to replace it.
    pub fn prepare(&self, bytes: &[u8]) -> Result<Option<(NamedTempFile, &Path)>, Diagnostic> {
        let write = |stream: &mut dyn Write| stream.write_all(bytes).and_then(|()| stream.flush()).map(|()| None);
        match self {
            Self::StandardOutput => write(&mut io::stdout())
                .map_err(|cause| Diagnostic::error(format!("cannot write to standard output: {cause}"))),
            Self::Stream(path) => (File::options().append(true).open(path).and_then(|mut stream| write(&mut stream)))
                .map_err(|cause| unwritable(path, &cause)),
            Self::File(path) => {
                replacement(path, bytes).map(|file| Some((file, &**path))).map_err(|cause| unwritable(path, &cause))
            }
        }
    }
}

/// Writes every result, and replaces no file until all are written. The process must exit afterwards.
pub fn write_all<'a>(results: impl Iterator<Item = (&'a Destination, &'a [u8])>) -> Result<(), Diagnostic> {
    let (files, streams): (Vec<_>, Vec<_>) = results.partition(|(place, _)| matches!(place, Destination::File(_)));
    // A stream may block, so it is written while an interrupt can still end the command.
    streams.into_iter().try_for_each(|(stream, bytes)| stream.prepare(bytes).map(drop))?;
    std::mem::forget(cleanup::leftovers());
    let replacements: Vec<_> = files.into_iter().map(|(file, bytes)| file.prepare(bytes)).collect::<Result<_, _>>()?;
    for (replacement, path) in replacements.into_iter().flatten() {
        replacement.persist(path).map_err(|failure| unwritable(path, &failure.error))?;
    }
    Ok(())
}

fn replacement(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // The umask narrows these, as for any new file.
    let permissions = Permissions::from_mode(0o666);
    let mut file =
        tempfile::Builder::new().prefix(".xelower-").permissions(permissions).tempfile_in(directory_of(path))?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// Resolves links, dangling ones too. It stops in `/proc`, where a link stands for an open descriptor.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let directory = directory_of(&path).canonicalize()?;
        path = directory.join(path.file_name().ok_or(io::ErrorKind::IsADirectory)?);
        match fs::read_link(&path) {
            Ok(target) if !directory.starts_with("/proc") => path = directory.join(target),
            _ => break,
        }
    }
    Ok(path)
}

fn directory_of(absolute: &Path) -> &Path {
    absolute.parent().unwrap_or(absolute)
}

fn unwritable(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {cause}", path.display()))
}
