//! The download cache that `scripts/setup` fills.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// `$XELOWER_CACHE`, or `.cache` in the checkout.
pub fn cache_dir() -> PathBuf {
    std::env::var_os("XELOWER_CACHE")
        .filter(|dir| !dir.is_empty())
        .map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.cache"), PathBuf::from)
}

/// The absolute path of something that `scripts/setup` puts in the cache.
pub fn installed(name: &str) -> Result<PathBuf> {
    let path = cache_dir().join(name);
    path.canonicalize().with_context(|| format!("{} is missing: run scripts/setup", path.display()))
}
