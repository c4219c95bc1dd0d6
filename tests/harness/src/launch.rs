//! A kernel launch and its results, as plain data.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use crate::Report;

/// A kernel, its arguments in order, and its work-items: one, unless a global size is set.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Launch {
    pub(crate) kernel: String,
    pub(crate) args: Vec<Arg>,
    pub(crate) shared: Vec<Vec<u8>>,
    pub(crate) pointers: Vec<Pointer>,
    pub(crate) global_size: Vec<usize>,
    pub(crate) local_size: Option<Vec<usize>>,
    pub(crate) global_offset: Option<Vec<usize>>,
    pub(crate) time_limit: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Arg {
    Buffer(Vec<u8>),
    Null,
    Local(usize),
    Value(Vec<u8>),
    Image(Image),
    Sampler(Sampler),
}

/// A two-dimensional RGBA image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    /// OpenCL's `cl_channel_type`.
    pub channel_type: u32,
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// Row after row, with no padding.
    pub pixels: Vec<u8>,
}

/// How a kernel reads an image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1.
    pub normalized: bool,
    /// OpenCL's `cl_addressing_mode`.
    pub addressing: u32,
    /// OpenCL's `cl_filter_mode`.
    pub filter: u32,
}

/// Names a block of bytes in a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Memory {
    /// The buffer or value that is the argument at this index.
    Arg(usize),
    /// The block that [`Launch::shared`] added, counting from 0.
    Shared(usize),
}

/// An address to fill in, once the buffers have one. Both ends are a block and a byte offset.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pointer {
    pub at: (Memory, usize),
    pub to: (Memory, usize),
}

impl Launch {
    /// A launch with no arguments yet.
    pub fn new(kernel: &str) -> Self {
        Self {
            kernel: kernel.to_owned(),
            args: Vec::new(),
            shared: Vec::new(),
            pointers: Vec::new(),
            global_size: vec![1],
            local_size: None,
            global_offset: None,
            time_limit: Duration::from_secs(120),
        }
    }

    fn arg(mut self, arg: Arg) -> Self {
        self.args.push(arg);
        self
    }

    /// Adds a global or constant buffer with these contents, aligned to 128 bytes.
    pub fn buffer<T: Pod>(self, contents: &[T]) -> Self {
        self.arg(Arg::Buffer(bytemuck::cast_slice(contents).to_vec()))
    }

    /// Adds a null buffer.
    pub fn null(self) -> Self {
        self.arg(Arg::Null)
    }

    /// Adds a pointer to this much local memory.
    pub fn local(self, bytes: usize) -> Self {
        self.arg(Arg::Local(bytes))
    }

    /// Adds a number, or an array that stands for a vector or a struct.
    pub fn value<T: Pod>(self, value: T) -> Self {
        self.bytes(bytemuck::bytes_of(&value))
    }

    /// Adds a value given as its bytes.
    pub fn bytes(self, bytes: &[u8]) -> Self {
        self.arg(Arg::Value(bytes.to_vec()))
    }

    /// Adds an image, whose pixels come back as a buffer does.
    pub fn image(self, image: Image) -> Self {
        self.arg(Arg::Image(image))
    }

    /// Adds a sampler.
    pub fn sampler(self, sampler: Sampler) -> Self {
        self.arg(Arg::Sampler(sampler))
    }

    /// Adds a block of shared virtual memory that is no argument: see [`pointer`](Self::pointer).
    pub fn shared<T: Pod>(mut self, contents: &[T]) -> Self {
        self.shared.push(bytemuck::cast_slice(contents).to_vec());
        self
    }

    /// Stores the address of `to`, in a buffer or shared block, in the 8 bytes `at`.
    ///
    /// `.pointer((Memory::Arg(1), 8), (Memory::Shared(0), 0))` makes the field at offset 8 of
    /// argument 1 point to the start of the first shared block.
    pub fn pointer(mut self, at: (Memory, usize), to: (Memory, usize)) -> Self {
        self.pointers.push(Pointer { at, to });
        self
    }

    /// Sets the number of work-items, in 1 to 3 dimensions.
    pub fn global_size(mut self, size: impl Into<Vec<usize>>) -> Self {
        self.global_size = size.into();
        self
    }

    /// Sets the size of a work-group, which the runtime picks otherwise.
    pub fn local_size(mut self, size: impl Into<Vec<usize>>) -> Self {
        self.local_size = Some(size.into());
        self
    }

    /// Sets the first global id.
    pub fn global_offset(mut self, offset: impl Into<Vec<usize>>) -> Self {
        self.global_offset = Some(offset.into());
        self
    }

    /// Replaces the time limit of two minutes. The simulator counts steps instead: see its settings.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    /// Lays the arguments out as the report says: each value is padded to its reported size.
    ///
    /// `Err` if their number or kinds differ from the report's, or a value is too long.
    pub fn laid_out_by(mut self, report: &Report) -> Result<Self> {
        let reported = &report.kernel(&self.kernel)?.args;
        ensure!(
            reported.len() == self.args.len(),
            "{} arguments given, but the report has {reported:?}",
            self.args.len()
        );
        for (index, (arg, reported)) in self.args.iter_mut().zip(reported).enumerate() {
            let fits = match arg {
                Arg::Buffer(_) | Arg::Null => reported.kind == "buffer",
                Arg::Image(_) => reported.kind == "image",
                Arg::Sampler(_) => reported.kind == "sampler",
                Arg::Local(_) => reported.kind == "local",
                Arg::Value(bytes) => reported.kind == "value" && bytes.len() <= reported.size,
            };
            ensure!(fits, "argument {index} does not fit the report's {reported:?}");
            if let Arg::Value(bytes) = arg {
                bytes.resize(reported.size, 0);
            }
        }
        Ok(self)
    }
}

/// The buffers after a launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results(pub(crate) BTreeMap<Memory, Vec<u8>>);

impl Results {
    /// The buffer that was the argument at `index`. Panics if that was no buffer.
    pub fn buffer<T: Pod>(&self, index: usize) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.0[&Memory::Arg(index)])
    }

    /// The shared block at `index`. Panics if there was none.
    pub fn shared<T: Pod>(&self, index: usize) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.0[&Memory::Shared(index)])
    }
}
