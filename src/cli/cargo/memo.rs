//! Keeps the result of a crate's last job, so that a second run does not lower it again.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::PathBuf,
};

use crate::{
    cli::{arguments::Job, protocol, supervisor::Products},
    driver::Format,
};

pub struct Memo {
    path: PathBuf,
    /// Of all that the result depends on. None if the job is to run in any case.
    key: Option<[u8; 8]>,
}

impl Memo {
    pub fn new(path: PathBuf, job: &Job, inputs: &[Vec<u8>]) -> Self {
        let mut programs = Vec::from_iter(env::current_exe());
        let mut hasher = DefaultHasher::new();
        if matches!(job.output, Some((_, Format::GpuBinary))) {
            let ocloc = job.options.ocloc.clone().unwrap_or_else(|| "ocloc".into());
            programs.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()).map(|it| it.join(&ocloc)));
            programs.push(ocloc);
            env::var_os("LD_LIBRARY_PATH").hash(&mut hasher);
        }
        let times = programs.iter().filter_map(|program| Some((program, fs::metadata(program).ok()?.modified().ok()?)));
        (&job.arguments, inputs, times.collect::<Vec<_>>()).hash(&mut hasher);
        Self { path, key: (!job.time_passes).then(|| hasher.finish().to_le_bytes()) }
    }

    /// The products and the messages.
    pub fn recall(&self) -> Option<(Products, Vec<String>)> {
        let contents = fs::read(&self.path).ok()?;
        let mut rest = contents.strip_prefix(&self.key?)?;
        let mut next = || protocol::read_frame(&mut rest).ok();
        Some((Products { output: next()?, report: next()? }, serde_json::from_slice(&next()?).ok()?))
    }

    /// A failure only costs the next run its time.
    pub fn keep(&self, products: &Products, messages: &[String]) {
        let write = |key: [u8; 8]| -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
            io::Write::write_all(&mut file, &key)?;
            for frame in [&products.output, &products.report, &serde_json::to_vec(messages)?] {
                protocol::write_frame(&mut file, frame)?;
            }
            Ok(file.persist(&self.path).map(drop)?)
        };
        _ = self.key.map(write);
    }
}
