//! Reads `--report` as a host program would: from the JSON alone.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

/// What a host needs to launch a module's kernels.
#[derive(Clone, Debug, Deserialize)]
pub struct Report {
    /// The entry points.
    pub kernels: Vec<KernelReport>,
    /// The SPIR-V extensions in use.
    pub extensions: Vec<String>,
    /// Every other field.
    #[serde(flatten)]
    pub more: Map<String, Value>,
}

/// One entry point.
#[derive(Clone, Debug, Deserialize)]
pub struct KernelReport {
    /// Its symbol.
    pub name: String,
    /// Its arguments, in order.
    pub args: Vec<ArgReport>,
    /// The local memory that it declares.
    pub local_bytes: u64,
    /// Every other field.
    #[serde(flatten)]
    pub more: Map<String, Value>,
}

/// One kernel argument.
#[derive(Clone, Debug, Deserialize)]
pub struct ArgReport {
    /// `buffer`, `local`, `value`, `image` or `sampler`.
    pub kind: String,
    /// In bytes.
    pub size: usize,
    /// In bytes.
    pub align: usize,
    /// Every other field.
    #[serde(flatten)]
    pub more: Map<String, Value>,
}

impl Report {
    /// Parses the contents of a report file.
    pub fn parse(json: impl AsRef<[u8]>) -> Result<Self> {
        serde_json::from_slice(json.as_ref()).context("malformed report")
    }

    /// What the driver's build call must be given.
    pub fn build_options(&self) -> &str {
        self.more.get("build_options").and_then(Value::as_str).unwrap_or_default()
    }

    /// The kernel of that name.
    pub fn kernel(&self, name: &str) -> Result<&KernelReport> {
        let found = self.kernels.iter().find(|kernel| kernel.name == name);
        found.with_context(|| format!("the report has no kernel `{name}`"))
    }
}
