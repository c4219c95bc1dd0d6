//! The real kernels that `scripts/setup` unpacks: piglit's, darktable's and hashcat's.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::cache::{cache_dir, installed};
use crate::scratch::files_ending_in;
use crate::{Listing, Ocloc, Tool, clang, opt};

/// The hashcat modules that are checked. It has over a thousand, and each takes clang a while.
pub const HASHCAT_MODULES: [&str; 3] = ["m00000_a0-pure", "m00100_a3-pure", "m01400_a1-pure"];

/// What hashcat's host program would define.
pub(crate) const HASHCAT_MACROS: &str = "KERNEL_STATIC VENDOR_ID=64 LOCAL_MEM_TYPE=1 CUDA_ARCH=0 VECT_SIZE=1 \
    DEVICE_TYPE=4 DGST_R0=0 DGST_R1=3 DGST_R2=2 DGST_R3=1 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 \
    ATTACK_KERN=0 ATTACK_MODE=0 XM2S(x)=#x M2S(x)=XM2S(x) INCLUDE_PATH=.";

/// An OpenCL C file with its build options.
#[derive(Clone, Debug)]
pub struct Source {
    /// The file's name, without `.cl`.
    pub name: String,
    /// Its contents.
    pub text: String,
    options: Vec<String>,
}

impl Source {
    fn read(path: &Path) -> Result<Self> {
        let mut source = Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            text: fs::read_to_string(path)?,
            options: Vec::new(),
        };
        source.options.extend(path.parent().map(|dir| format!("-I{}", dir.display())));
        Ok(source)
    }

    /// The same file with more build options.
    #[must_use]
    pub fn with<'a>(mut self, options: impl IntoIterator<Item = &'a str>) -> Self {
        self.options.extend(options.into_iter().map(str::to_owned));
        self
    }

    /// What [`clang`] makes of it, from the cache after the first time.
    pub fn bitcode(&self) -> Result<Vec<u8>> {
        let mut key = DefaultHasher::new();
        let version = Tool::new("clang-22").arg("--version").run()?.stdout;
        (&self.text, &self.options, version).hash(&mut key);
        let dir = cache_dir().join("bitcode");
        let path = dir.join(format!("{}-{:016x}.bc", self.name, key.finish()));
        if !path.exists() {
            let options: Vec<_> = self.options.iter().map(String::as_str).collect();
            fs::create_dir_all(&dir)?;
            // Renamed into place, since another test may be reading the cache.
            let mut file = tempfile::NamedTempFile::new_in(&dir)?;
            file.write_all(&clang(&self.text, &options)?)?;
            file.persist(&path)?;
        }
        Ok(fs::read(path)?)
    }

    /// The names of its kernels.
    pub fn kernels(&self) -> Result<Vec<String>> {
        let text = opt(self.bitcode()?, &[])?;
        Ok(Listing::new(&text).kernels().into_iter().map(str::to_owned).collect())
    }

    /// Intel's own route, on which `ocloc` compiles the source itself.
    pub fn intel_route(&self) -> Ocloc {
        Ocloc::opencl_c(&self.text, &self.options())
    }

    /// Its build options.
    pub fn options(&self) -> String {
        self.options.join(" ")
    }
}

impl AsRef<Self> for Source {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// Every `.cl` file in a folder of the corpus.
pub(crate) fn sources(folder: &str) -> Result<Vec<Source>> {
    let paths = files_ending_in(&installed(&format!("corpus/{folder}"))?, ".cl")?;
    ensure!(!paths.is_empty(), "the corpus {folder} is empty");
    paths.iter().map(|path| Source::read(path)).collect()
}

/// One file of the corpus.
pub(crate) fn source(folder: &str, name: &str) -> Result<Source> {
    Source::read(&installed(&format!("corpus/{folder}/{name}.cl"))?)
}

/// One of darktable's modules, such as `basic`.
pub fn darktable(name: &str) -> Result<Source> {
    source("darktable", name)
}

/// All 36 of darktable's modules.
pub fn darktable_modules() -> Result<Vec<Source>> {
    sources("darktable")
}

/// One of hashcat's modules as OpenCL 2.0, in which its unqualified pointers are generic.
pub fn hashcat(name: &str) -> Result<Source> {
    let mut source = source("hashcat", name)?.with(["-cl-std=CL2.0"]);
    source.options.extend(HASHCAT_MACROS.split(' ').map(|definition| format!("-D{definition}")));
    Ok(source)
}

/// The modules that pass generic pointers between functions.
pub fn generic_pointer_modules() -> Result<Vec<Source>> {
    let darktable = ["basic", "channelmixer", "extended", "liquify"]
        .map(|name| Ok(darktable(name)?.with(["-cl-std=CL2.0", "-fno-inline"])));
    HASHCAT_MODULES.map(hashcat).into_iter().chain(darktable).collect()
}
