//! Whatever the input, the command ends with a result, or with exit status 1 and a message that names the cause.
//!
//! Each run has 8 GiB of address space and 30 seconds. `scripts/fuzz` runs more cases of the `fuzz_` tests.

use std::{collections::BTreeMap, fmt::Write, fs, time::Duration};

use xelower_harness::{Output, Result, Rng, Scratch, Tool, clang, spirv_val};

const EXAMPLE: &str = include_str!("../examples/histogram.cl");
const OLD_OUTPUT: &[u8] = b"old";

fn example(flags: &[&str]) -> Result<Vec<u8>> {
    clang(EXAMPLE, &[&["-cl-std=CL2.0"], flags].concat())
}

/// Compiles to SPIR-V, and checks what holds for every input. Gives the SPIR-V too, if there is any.
fn compile(module: impl AsRef<[u8]>, flags: &[&str]) -> Result<(Output, Vec<u8>)> {
    let scratch = Scratch::new();
    let path = scratch.write("out.spv", OLD_OUTPUT);
    let capped = Tool::new("prlimit").arg(format!("--as={}", 8u64 << 30)).arg(env!("CARGO_BIN_EXE_xelower"));
    let command = capped.arg(scratch.write("in", module)).args(flags).arg("-o").arg(&path);
    let output = command.time_limit(Duration::from_secs(30)).output()?;
    let written = fs::read(path)?;
    match output.status.code() {
        Some(0) => assert_ne!(written, OLD_OUTPUT),
        Some(1) => assert!(written == OLD_OUTPUT && output.stderr.contains("error: "), "{output}"),
        _ => panic!("{output}"),
    }
    assert!(!output.stderr.contains("panicked"), "{output}");
    assert_eq!(scratch.dir().read_dir()?.count(), 2);
    Ok((output, written))
}

#[track_caller]
fn assert_refused(module: impl AsRef<[u8]>, cause: &str) {
    let (output, _) = compile(module, &[]).unwrap();
    assert!(!output.status.success() && output.stderr.contains(cause), "no `{cause}` in {output}");
}

#[test]
fn what_is_not_a_module_is_named() -> Result<()> {
    let bitcode = example(&[])?;
    assert_refused("", "is empty");
    assert_refused("\u{feff}\r\n", "is empty");
    assert_refused("; a comment\ntarget triple = \"spirv64\"\n", "empty module");
    assert_refused(EXAMPLE, "in:1:1: not valid LLVM IR");
    assert_refused([0; 4096], "neither LLVM bitcode nor text");
    assert_refused(b"\xFF\xFE;\0", "UTF-16");
    assert_refused("!<arch>\n", "archive");
    assert_refused(compile(&bitcode, &[])?.1, "is SPIR-V");
    assert_refused(Tool::new("clang-22").args(["-xc", "-c", "-", "-o", "-"]).run()?.stdout, "object file");
    assert_refused(&bitcode[..bitcode.len() / 8 * 4], "truncated");
    assert_refused("define void @f() {\n %a = add i32 %a, 1\n ret void\n}", "%a = add i32 %a, 1");
    Ok(())
}

/// Bitcode whose first block names its producer, and whose module has a version that no LLVM knows yet.
fn bitcode_from(producer: &str) -> Vec<u8> {
    // Each field is a value and its width in bits. Numbers in records are in 6-bit pieces, the last without bit 5.
    fn words(fields: &[(u32, u32)]) -> Vec<u8> {
        let bits: Vec<_> =
            fields.iter().flat_map(|&(value, width)| (0..width).map(move |at| value >> at & 1)).collect();
        bits.chunks(32).flat_map(|word| word.iter().rfold(0u32, |all, bit| all << 1 | bit).to_le_bytes()).collect()
    }
    let block = |id: u32, code: u32, operands: &[u8]| {
        let mut record = vec![(3, 2), (code, 6), (operands.len() as u32, 6)];
        record.extend(operands.iter().flat_map(|&byte| [(u32::from(byte) & 31 | 32, 6), (u32::from(byte) >> 5, 6)]));
        record.push((0, 2));
        let body = words(&record);
        [words(&[(1, 2), (id, 8), (2, 4)]), words(&[(body.len() as u32 / 4, 32)]), body].concat()
    };
    [b"BC\xC0\xDE".to_vec(), block(13, 1, producer.as_bytes()), block(8, 1, &[99]), vec![0; 4]].concat()
}

#[test]
fn bitcode_of_a_newer_llvm_is_told_from_damaged_bitcode() {
    assert_refused(bitcode_from("LLVM99.1.0"), "newer LLVM");
    assert_refused(bitcode_from("LLVM16.0.6"), "damaged");
}

#[test]
fn size_and_nesting_have_limits() -> Result<()> {
    let scratch = Scratch::new();
    fs::File::create(scratch.path("sparse"))?.set_len(1 << 40)?;
    for path in [scratch.path("sparse"), "/dev/zero".into()] {
        let output = Tool::new(env!("CARGO_BIN_EXE_xelower")).arg(path).arg("--check").output()?;
        assert!(output.status.code() == Some(1) && output.stderr.contains("512 MiB"), "{output}");
    }

    let header = "target triple = \"spirv64\"\n";
    let array =
        |depth| format!("{header}@g = addrspace(1) global {}i8{} undef", "[1 x ".repeat(depth), "]".repeat(depth));
    assert_refused(array(1_000_000), "in:2: the text is nested too deeply");
    let assemble = |text| Tool::new("llvm-as-22").stdin(text).run().map(|output| output.stdout);
    assert_refused(assemble(array(1001))?, "nested too deeply");
    assert!(compile(array(1000), &["--passes="])?.0.status.success());

    let structs: String = (0..2000).map(|level| format!("%t{} = type {{ %t{level} }}\n", level + 1)).collect();
    assert_refused(format!("%t0 = type {{ i8 }}\n{structs}@g = external global %t2000"), "nested too deeply");
    let sum = format!(
        "@g = global i64 {}ptrtoint (ptr @g to i64){}",
        "add (i64 xor (i64 ".repeat(550),
        ", i64 1)".repeat(1100)
    );
    assert_refused(assemble(sum)?, "nested too deeply");
    Ok(())
}

#[test]
fn a_stage_that_overruns_its_time_is_named() -> Result<()> {
    let mut module = "target triple = \"spirv64\"\n".to_owned();
    (0..5000).try_for_each(|index| writeln!(module, "define spir_kernel void @k{index}() {{ ret void }}"))?;
    let (output, _) = compile(module, &["--timeout", "0.001"])?;
    assert!(output.stderr.starts_with("error: timed out while ") && output.stderr.contains("--timeout"), "{output}");
    Ok(())
}

/// Runs seeded cases, and prints how they ended.
fn fuzz(kind: &str, mut case: impl FnMut(u64) -> Result<Output>) -> Result<()> {
    let cases = std::env::var("XELOWER_FUZZ_CASES").map_or(Ok(20), |cases| cases.parse())?;
    let mut endings = BTreeMap::<_, Vec<_>>::new();
    for seed in 0..cases {
        let output = case(seed).map_err(|error| error.context(format!("{kind}, seed {seed}")))?;
        let signs = ["internal error", "crashed", "LLVM gave up", "ran out of", "timed out", "error: "];
        let ending = signs.into_iter().find(|sign| output.stderr.contains(sign)).unwrap_or("success");
        endings.entry(ending.replace("error: ", "refused")).or_default().push(seed);
    }
    for (ending, seeds) in endings {
        println!("{kind}: {} {ending}, such as seeds {:?}", seeds.len(), &seeds[..seeds.len().min(8)]);
    }
    Ok(())
}

#[test]
fn fuzz_truncated_modules() -> Result<()> {
    let modules = [example(&[])?, example(&["-g"])?, example(&["-S"])?];
    fuzz("truncated", |seed| {
        let mut rng = Rng::with_seed(seed);
        let module = rng.choice(&modules).unwrap();
        Ok(compile(&module[..rng.usize(..module.len()) & !3], &[])?.0)
    })
}

#[test]
fn fuzz_flipped_bits() -> Result<()> {
    let modules = [example(&[])?, example(&["-O0"])?, example(&["-g"])?, example(&["-S"])?];
    fuzz("flipped", |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut module = rng.choice(&modules).unwrap().clone();
        for _ in 0..rng.usize(1..4) {
            let index = rng.usize(..module.len());
            module[index] ^= 1 << rng.u8(..8);
        }
        Ok(compile(module, &[])?.0)
    })
}

/// These modules are valid, so they must give valid SPIR-V or one of xelower's own diagnostics.
#[test]
fn fuzz_llvm_stress() -> Result<()> {
    let tools = Tool::new("llvm-config-22").arg("--bindir").run()?.text();
    let mut faults = Vec::new();
    fuzz("llvm-stress", |seed| {
        let stress = Tool::new(format!("{}/llvm-stress", tools.trim())).arg(format!("-seed={seed}"));
        let (output, spirv) = compile(stress.run()?.stdout, &["--kernel", "autogen*", "--device", "pvc"])?;
        if output.stderr.contains("please report") {
            faults.push(format!("seed {seed}: {:.300}", output.stderr));
        } else if let Some(Err(invalid)) = output.status.success().then(|| spirv_val(&spirv)) {
            faults.push(format!("seed {seed}: {:.300}", invalid.to_string()));
        }
        Ok(output)
    })?;
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}
