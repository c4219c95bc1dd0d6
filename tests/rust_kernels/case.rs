//! A kernel with its arguments, and how to compile it and run it on the host and elsewhere.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use xelower_harness::{Launch, Memory, Program, Report, Result, Scratch, Tool};

pub const WORK_ITEMS: usize = 64;

#[derive(Clone)]
pub enum Argument {
    Buffer(Vec<u8>),
    /// A buffer whose words the work-items write in an order that differs from run to run.
    Unordered(Vec<u8>),
    Value(Vec<u8>),
    /// A value with a pointer at this offset, to a block with these bytes.
    Pointing(Vec<u8>, usize, Vec<u8>),
}

pub struct Case {
    /// Within `kernels/`.
    pub file: String,
    pub kernel: String,
    pub arguments: Vec<Argument>,
}

/// What a run on the host left.
pub struct Native {
    pub buffers: Vec<Vec<u8>>,
    /// Each work-item that panicked, with the line.
    pub panics: Vec<(usize, u32)>,
}

pub fn directory() -> PathBuf {
    // A benchmark in the harness's package uses this file too.
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|root| root.join("tests/rust_kernels"));
    folders.find(|folder| folder.exists()).expect("the folder of this file")
}

fn rustc() -> Tool {
    Tool::new("rustc").args(["--edition=2021", "-Awarnings"])
}

impl Case {
    fn path(&self) -> PathBuf {
        directory().join("kernels").join(&self.file)
    }

    pub fn is_c(&self) -> bool {
        self.file.ends_with(".c")
    }

    /// The kernel as host bitcode. `flags` are the compiler's, separated by spaces.
    pub fn bitcode(&self, flags: &str) -> Result<Vec<u8>> {
        let scratch = Scratch::new();
        let rust = |more: &[&str]| rustc().args(["-Cpanic=abort", "--crate-name=kernel"]).args(more);
        let compiler = match self.file.split('/').next() {
            Some("c") => Tool::new("clang-22").args(["-c", "-emit-llvm", "-o", "kernel.bc"]),
            Some("lto") => rust(&["--crate-type=staticlib", "-Clto=fat", "--emit=llvm-bc,link", "--cfg=panic_handler"]),
            _ => rust(&["--crate-type=lib", "--emit=llvm-bc"]),
        };
        compiler.args(flags.split_whitespace()).arg(self.path()).current_dir(scratch.dir()).run()?;
        Ok(std::fs::read(scratch.path("kernel.bc"))?)
    }

    /// Runs the same source on the host.
    pub fn run_natively(&self) -> Result<Native> {
        let scratch = Scratch::new();
        let mut driver = rustc().arg(directory().join("native_driver.rs")).arg("-Cprefer-dynamic").arg("-Crpath");
        if self.is_c() {
            let object = scratch.path("kernel.o");
            Tool::new("clang-22").args(["-c", "-O1"]).arg(self.path()).arg("-o").arg(&object).run()?;
            driver = driver.arg(format!("-Clink-arg={}", object.display()));
        } else {
            let library = scratch.path("libkernel.rlib");
            let flags = ["--crate-type=lib", "--crate-name=kernel", "-Cdebug-assertions=off", "-o"];
            rustc().arg(self.path()).args(flags).arg(&library).run()?;
            driver = driver.arg(format!("--extern=kernel={}", library.display()));
        }
        let call = scratch.write("call.rs", self.native_call());
        driver.env("KERNEL_CALL", call).arg("-o").arg(scratch.path("driver")).run()?;

        let mut blocks: Vec<_> = self.arguments.iter().map(Argument::bytes).collect();
        blocks.extend(self.arguments.iter().filter_map(Argument::block));
        let files: Vec<_> = blocks.iter().enumerate().map(|(at, bytes)| scratch.write(at.to_string(), bytes)).collect();
        let printed = Tool::new(scratch.path("driver")).arg(WORK_ITEMS.to_string()).args(&files).run()?.text();
        let panic = |line: &str| line.split_once(' ').and_then(|(id, at)| id.parse().ok().zip(at.parse().ok()));
        let after = |index: usize| std::fs::read(&files[index]).expect("the driver's output");
        Ok(Native {
            buffers: self.comparable(after, || after(files.len() - 1)),
            panics: printed.lines().filter_map(panic).collect(),
        })
    }

    fn native_call(&self) -> String {
        let argument = |(index, argument): (usize, &Argument)| match argument {
            Argument::Buffer(_) | Argument::Unordered(_) => format!("all.buffer({index})"),
            Argument::Value(_) => format!("all.value({index})"),
            Argument::Pointing(_, offset, _) => {
                format!("{{ all.link({index}, {offset}, {}); all.value({index}) }}", self.arguments.len())
            }
        };
        let arguments: Vec<_> = self.arguments.iter().enumerate().map(argument).collect();
        let declaration = match self.is_c() {
            true => "mod kernel { extern \"C\" { pub fn k_main(input: *const u8, output: *mut u8); } }",
            false => "",
        };
        format!("{declaration} unsafe fn call(all: &Arguments) {{ kernel::{}({}) }}", self.kernel, arguments.join(", "))
    }

    pub fn launch(&self) -> Launch {
        let add = |launch: Launch, (index, argument): (usize, &Argument)| match argument {
            Argument::Buffer(bytes) | Argument::Unordered(bytes) => launch.buffer(bytes),
            Argument::Value(bytes) => launch.bytes(bytes),
            Argument::Pointing(bytes, offset, block) => {
                launch.bytes(bytes).shared(block).pointer((Memory::Arg(index), *offset), (Memory::Shared(0), 0))
            }
        };
        self.arguments.iter().enumerate().fold(Launch::new(&self.kernel), add).global_size([WORK_ITEMS])
    }

    pub fn run(&self, mut program: Program, report: &Report) -> Result<Vec<Vec<u8>>> {
        let after = program.run(&self.launch().time_limit(Duration::from_secs(30)).laid_out_by(report)?)?;
        Ok(self.comparable(|index| after.buffer(index), || after.shared(0)))
    }

    /// For each argument, the bytes after a run that have to be the same everywhere.
    pub fn comparable(&self, buffer: impl Fn(usize) -> Vec<u8>, block: impl Fn() -> Vec<u8>) -> Vec<Vec<u8>> {
        let bytes = |(index, argument): (usize, &Argument)| match argument {
            Argument::Buffer(_) => buffer(index),
            Argument::Unordered(_) => {
                let mut bytes = buffer(index);
                bytes.as_chunks_mut::<4>().0.sort_unstable();
                bytes
            }
            Argument::Value(_) => Vec::new(),
            Argument::Pointing(..) => block(),
        };
        self.arguments.iter().enumerate().map(bytes).collect()
    }
}

impl Argument {
    pub fn bytes(&self) -> &[u8] {
        let (Self::Buffer(bytes) | Self::Unordered(bytes) | Self::Value(bytes) | Self::Pointing(bytes, ..)) = self;
        bytes
    }

    fn block(&self) -> Option<&[u8]> {
        if let Self::Pointing(_, _, block) = self { Some(block) } else { None }
    }
}
