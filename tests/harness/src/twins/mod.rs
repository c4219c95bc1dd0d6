//! Kernels that are written twice, in everyday Rust and in OpenCL C, to compare the work that each executes.
//!
//! Both compute the same bits, so the OpenCL C fuses no product and divides exactly. Only the Rust checks its indices.

use anyhow::{Context, Result, ensure};

use crate::{Launch, Ocloc, Results, Rng, Xelower, rustc};

/// The flags of `rustc` that are measured: its optimiser on, and off.
pub const BUILDS: [(&str, &[&str]); 2] =
    [("-O", &["-Copt-level=3"]), ("plain", &["-Copt-level=0", "-Cdebug-assertions=off"])];

const PRELUDE: &str = include_str!("kernels/prelude.rs");
const ITEMS: usize = 512;

/// One kernel, named `k` in both languages.
pub struct Twin {
    /// That of its two files.
    pub name: &'static str,
    rust: &'static str,
    opencl: &'static str,
    arguments: fn(Launch, &mut Rng) -> Launch,
}

macro_rules! twins {
    ($($name:ident: $arguments:expr,)*) => {
        &[$(Twin {
            name: stringify!($name),
            rust: include_str!(concat!("kernels/", stringify!($name), ".rs")),
            opencl: include_str!(concat!("kernels/", stringify!($name), ".cl")),
            arguments: $arguments,
        }),*]
    };
}

/// All of them.
pub const TWINS: &[Twin] = twins! {
    saxpy: |it, rng| it.buffer(&floats(rng, ITEMS)).buffer(&floats(rng, ITEMS)).value(1.5f32).value(500u32),
    histogram: |it, rng| it.buffer(&words(rng, 2048)).buffer(&[0u32; 256]).value(8192u32),
    nbody: |it, rng| it.buffer(&floats(rng, 4 * 64)).buffer(&[0f32; 3 * 64]).value(64u32).global_size([64]),
    stencil: |it, rng| square(it.buffer(&floats(rng, 48 * 48)).buffer(&[0f32; 48 * 48]).value(48u32).value(48u32)),
    multiply: |it, rng| {
        square(it.buffer(&floats(rng, 40 * 40)).buffer(&floats(rng, 40 * 40)).buffer(&[0f32; 40 * 40]).value(40u32))
    },
    median: |it, rng| it.buffer(&words(rng, ITEMS + 8)).buffer(&[0u32; ITEMS]).value(ITEMS as u32 + 8),
    reduction: |it, rng| it.buffer(&words(rng, 4000)).buffer(&[0u32; 2]).value(4000u32).local_size([256]),
    scan: |it, rng| it.buffer(&words(rng, 500)).buffer(&[0u32; 500]).value(500u32).local_size([256]),
    radix_sort: |it, rng| it.buffer(&words(rng, 64 * 30)).buffer(&[0u32; 64 * 30]).value(30u32).global_size([64]),
    sha256: |it, rng| it.buffer(&words(rng, 64 * 32)).buffer(&[0u32; 64 * 8]).value(2u32).global_size([64]),
    path_tracer: |it, rng| {
        let spheres: Vec<_> = (0..8).map(|_| [rng.f32(), rng.f32(), rng.f32(), 0.1 + 0.2 * rng.f32()]).collect();
        it.buffer(&spheres).buffer(&[0f32; 128]).value(8u32).global_size([128])
    },
    parser: |it, rng| it.buffer(&sums(rng, 128 * 60)).buffer(&[0u32; 128]).value(60u32).global_size([128]),
    sparse: |it, rng| {
        let starts: Vec<_> = (0..=ITEMS as u32).map(|row| 12 * row + rng.u32(..6)).collect();
        let columns: Vec<_> = (0..starts[ITEMS]).map(|_| rng.u32(..ITEMS as u32)).collect();
        let matrix = it.buffer(&starts).buffer(&columns).buffer(&floats(rng, columns.len()));
        matrix.buffer(&floats(rng, ITEMS)).buffer(&[0f32; ITEMS]).value(ITEMS as u32)
    },
    search: |it, rng| {
        let mut sorted = words(rng, 1000);
        sorted.sort_unstable();
        it.buffer(&sorted).buffer(&words(rng, ITEMS)).value(1000u32)
    },
    filter: |it, rng| {
        it.buffer(&words(rng, 600)).buffer(&words(rng, 27)).buffer(&[0u32; ITEMS]).value(600u32).value(27u32)
    },
    insertion_sort: |it, rng| it.buffer(&words(rng, 64 * 24)).global_size([64]),
    counting: |it, rng| it.buffer(&sums(rng, 128 * 70)).buffer(&[0u32; 128 * 2]).value(70u32).global_size([128]),
};

fn words(rng: &mut Rng, count: usize) -> Vec<u32> {
    (0..count).map(|_| rng.u32(..)).collect()
}

fn floats(rng: &mut Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| rng.f32() + 0.01).collect()
}

/// Sums of products, with a stray letter now and then.
fn sums(rng: &mut Rng, bytes: usize) -> Vec<u8> {
    (0..bytes).map(|_| if rng.u32(..500) == 0 { b'x' } else { b"1234567890++*"[rng.usize(..13)] }).collect()
}

fn square(launch: Launch) -> Launch {
    launch.global_size([48, 48]).local_size([16, 16])
}

/// What one build of one kernel took.
pub struct Measure {
    /// The executed instructions, each counted once for every lane that it has.
    pub work: u64,
    /// The work-items in a hardware thread.
    pub simd: usize,
    /// For one hardware thread.
    pub spill_bytes: usize,
    /// For one hardware thread.
    pub private_bytes: usize,
    /// The run of `ocloc`, to repeat without the cache.
    pub build: Ocloc,
    results: Results,
}

impl Twin {
    /// Builds and runs the OpenCL C, on Intel's own route.
    pub fn peer(&self, device: &str) -> Result<Measure> {
        let source = format!("#pragma OPENCL FP_CONTRACT OFF\n{}", self.opencl);
        self.measure(Ocloc::opencl_c(source, "-cl-fp32-correctly-rounded-divide-sqrt"), device)
    }

    /// Builds and runs the Rust. `Err` unless it leaves the bytes that `peer` did.
    pub fn ours(&self, xelower: &Xelower, rustc_flags: &[&str], device: &str, peer: &Measure) -> Result<Measure> {
        let bitcode = rustc([PRELUDE, self.rust].concat(), rustc_flags)?;
        let spirv = xelower.spirv(bitcode, &["--kernel", "k", "--device", device])?;
        let ours = self.measure(Ocloc::spirv(&spirv), device)?;
        ensure!(ours.results == peer.results, "the twins of `{}` disagree on {device} with {rustc_flags:?}", self.name);
        Ok(ours)
    }

    fn measure(&self, build: Ocloc, device: &str) -> Result<Measure> {
        let mut simulation = build.clone().simulate(device)?;
        let launch = (self.arguments)(Launch::new("k").global_size([ITEMS]).local_size([64]), &mut Rng::with_seed(1));
        let results = simulation.run(&launch).with_context(|| format!("`{}` on {device}", self.name))?;
        let kernel = simulation.program.kernel("k")?;
        let (simd, spill_bytes, private_bytes) = (kernel.simd, kernel.spill_bytes, kernel.private_bytes);
        Ok(Measure { work: simulation.work.weighted, simd, spill_bytes, private_bytes, build, results })
    }
}
