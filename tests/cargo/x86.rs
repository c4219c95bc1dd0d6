//! Each intrinsic and instruction of x86 that is translated, against this machine's own, on edge values.

use std::fmt::Write;

use xelower_harness::{Launch, Result, Rng, Route, Scratch, Tool, rustc};

use crate::xelower;

/// The work-items, each with three vectors of input and one of output for each operation.
const CASES: usize = 512;

/// Names, and their types. A letter stands for a vector, `0` to `7` for that immediate, and `p` for the output.
#[rustfmt::skip]
const INTRINSICS: &[(&str, &str)] = &[
    ("sse.{min,max}.{ps,ss}", "F F F"), ("sse2.{min,max}.{pd,sd}", "D D D"),
    ("sse.cmp.{ps,ss}", "F F F {0,1,2,3,4,5,6,7}"), ("sse2.cmp.{pd,sd}", "D D D {0,1,2,3,4,5,6,7}"),
    ("sse.{,u}comi{eq,neq,lt,le,gt,ge}.ss", "i32 F F"), ("sse2.{,u}comi{eq,neq,lt,le,gt,ge}.sd", "i32 D D"),
    ("sse.{rcp,rsqrt}.{ps,ss}", "F F"),
    ("sse.cvt{,t}ss2si", "i32 F"), ("sse.cvt{,t}ss2si64", "i64 F"), ("sse2.cvt{,t}sd2si", "i32 D"), ("sse2.cvt{,t}sd2si64", "i64 D"),
    ("sse2.cvt{,t}ps2dq", "I F"), ("sse2.cvt{,t}pd2dq", "I D"), ("sse2.cvtpd2ps", "F D"), ("sse2.cvtsd2ss", "F F D"),
    ("sse.movmsk.ps", "i32 F"), ("sse2.movmsk.pd", "i32 D"), ("sse2.pmovmskb.128", "i32 B"),
    ("sse2.packssdw.128", "W I I"), ("sse2.pack{ss,us}wb.128", "B W W"), ("sse2.pavg.b", "B B B"),
    ("sse2.{pavg,pmulh,pmulhu}.w", "W W W"), ("sse2.pmadd.wd", "I W W"), ("sse2.psad.bw", "Q B B"),
    ("sse2.ps{ll,rl,ra}.w", "W W W"), ("sse2.ps{ll,rl,ra}.d", "I I I"), ("sse2.ps{ll,rl}.q", "Q Q Q"),
    ("sse2.ps{ll,rl,ra}i.w", "W W i32"), ("sse2.ps{ll,rl,ra}i.d", "I I i32"), ("sse2.ps{ll,rl}i.q", "Q Q i32"),
    ("sse2.maskmov.dqu", "void B B p"), ("{addcarry,subborrow}.32", "C32 i8 i32 i32"), ("{addcarry,subborrow}.64", "C64 i8 i64 i64"),
    ("sse{.s,2.l,2.m}fence", "void"), ("sse2.clflush", "void p"),
];

/// Text in Intel's syntax, constraints, and types.
#[rustfmt::skip]
const ASSEMBLY: &[(&str, &str, &str)] = &[
    ("sqrtss $0, $0", "=x,0", "float float"), ("sqrtsd $0, $1", "=x,x", "double double"),
    ("vfmadd213ss $0, $2, $3", "=x,0,x,x", "float float float float"),
    ("vfmadd213sd $0, $2, $3", "=x,0,x,x", "double double double double"),
    ("test $1, $1; cmovnz ${0:k}, ${3:k}", "=r,q,0,r", "i64 i8 i64 i64"),
    ("test $1, $1; cmovz $0, $3", "=r,r,0,r", "i16 i16 i16 i16"),
    ("xor ${0:w}, ${2:w}; cmovne ${0:k}, ${3:k}", "=&r,0,r,r", "i32 i32 i32 i32"),
    ("cmp $2, $3; cmove $0, $3; xor ${0:b}, ${2:b}", "=&r,0,r,r", "i64 i64 i64 i64"),
    ("mov rax, $1; xchg eax, ${0:k} # a comment", "=&r,r,~{ax}", "i64 i64"),
    ("/* $0 */", "=r,0", "i64 i64"),
    ("pand $0, $2", "=x,0,x", "Q Q Q"), ("pcmpeqb $0, $2", "=x,0,x", "Q Q Q"), ("pmovmskb ${0:k}, $1", "=r,x", "i32 Q"),
    ("movnti [$0], $1", "r,r", "void p i64"), ("movntps [$0], $1", "r,x", "void p F"),
    ("movntpd [$0], $1", "r,x", "void p D"), ("movntdq xmmword ptr [$0], $1", "r,x", "void p Q"),
];

/// Only old processors of AMD have FMA4, so the host executes the same product with FMA3.
const FMA4: [(&str, &str); 2] = [("ss", "float float float float"), ("sd", "double double double double")];

fn expand(pattern: &str) -> Vec<String> {
    pattern.split(['{', '}']).fold(vec![String::new()], |starts, choices| {
        starts.iter().flat_map(|start| choices.split(',').map(move |choice| format!("{start}{choice}"))).collect()
    })
}

fn llvm_type(word: &str) -> &str {
    let names =
        [("F", "<4 x float>"), ("D", "<2 x double>"), ("B", "<16 x i8>"), ("W", "<8 x i16>"), ("I", "<4 x i32>")];
    let more = [("Q", "<2 x i64>"), ("C32", "{i8, i32}"), ("C64", "{i8, i64}")];
    names.iter().chain(&more).find(|it| it.0 == word).map_or(word, |it| it.1)
}

/// What to call, and its types.
fn operations(for_host: bool) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for (names, types) in INTRINSICS {
        all.extend(
            expand(names)
                .iter()
                .flat_map(|name| expand(types).into_iter().map(move |it| (format!("@llvm.x86.{name}"), it))),
        );
    }
    let assembly = |text: &str, constraints| {
        format!("asm sideeffect inteldialect \"{}\", \"{constraints}\"", text.replace("; ", "\\0A"))
    };
    all.extend(ASSEMBLY.iter().map(|(text, constraints, types)| (assembly(text, *constraints), types.to_string())));
    all.extend(FMA4.map(|(size, types)| {
        let text =
            if for_host { format!("vfmadd213{size} $0, $2, $3") } else { format!("vfmadd{size} $0, $0, $2, $3") };
        (assembly(&text, "=x,0,x,x"), types.to_owned())
    }));
    all
}

/// `@one` does every operation on one case, and `@k` is its kernel.
fn module(operations: &[(String, String)]) -> String {
    let mut text = "target triple = \"x86_64-unknown-linux-gnu\"\ndefine void @one(ptr %in, ptr %out) {\n".to_owned();
    for (number, (callee, types)) in operations.iter().enumerate() {
        let (result, parameters) = types.split_once(' ').unwrap_or((types, ""));
        writeln!(text, "%out{number} = getelementptr i128, ptr %out, i64 {number}").unwrap();
        let arguments = parameters.split_whitespace().enumerate().map(|(index, word)| match (word, llvm_type(word)) {
            ("p", _) => format!("ptr %out{number}"),
            _ if word.parse::<u8>().is_ok() => format!("i8 {word}"),
            (_, ty) => {
                writeln!(text, "%in{number}.{index} = getelementptr i128, ptr %in, i64 {index}").unwrap();
                writeln!(text, "%a{number}.{index} = load {ty}, ptr %in{number}.{index}").unwrap();
                format!("{ty} %a{number}.{index}")
            }
        });
        let (arguments, result) = (arguments.collect::<Vec<_>>().join(", "), llvm_type(result));
        text += &match result {
            "void" => format!("call void {callee}({arguments})\n"),
            _ => format!(
                "%r{number} = call {result} {callee}({arguments})\nstore {result} %r{number}, ptr %out{number}\n"
            ),
        };
    }
    format!(
        "{text}ret void\n}}
        declare i64 @_Z13get_global_idj(i32)
        define void @k(ptr %in, ptr %out) {{
          %id = call i64 @_Z13get_global_idj(i32 0)
          %my_in = getelementptr [3 x i128], ptr %in, i64 %id
          %my_out = getelementptr [{} x i128], ptr %out, i64 %id
          call void @one(ptr %my_in, ptr %my_out)
          ret void
        }}",
        operations.len()
    )
}

/// Three vectors a case, of floats, doubles, narrow integers or small counts. Lanes often repeat across them.
fn inputs() -> Vec<u8> {
    let magnitudes =
        [0.0, 0.5, 1.0, 1.5, 2.5, 3.0, 1e-40, 1e-310, 1.2e-38, 1e38, 3.5e38, 16_777_217.0, 2_147_483_520.0];
    let bounds = [
        2_147_483_647.4,
        2_147_483_647.5,
        2_147_483_648.0,
        2_147_483_648.6,
        9.223_372e18,
        2f64.powi(63),
        f64::INFINITY,
        f64::NAN,
    ];
    let floats: Vec<f64> = magnitudes.into_iter().chain(bounds).flat_map(|it| [it, -it]).collect();
    let halves: [u16; 10] = [0, 0, 1, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff];
    let counts: [u64; 14] = [0, 0, 1, 7, 15, 16, 31, 32, 63, 64, 256, 1 << 32, u64::MAX, u64::MAX];
    let (mut rng, mut bytes) = (Rng::with_seed(1), Vec::new());
    for case in 0..CASES {
        while bytes.len() < 48 * (case + 1) {
            let float = floats[rng.usize(..floats.len())];
            match case % 5 {
                0 => bytes.extend((float as f32).to_le_bytes()),
                1 => bytes.extend(float.to_le_bytes()),
                2 => bytes.extend(halves[rng.usize(..halves.len())].to_le_bytes()),
                3 => bytes.extend(counts[rng.usize(..counts.len())].to_le_bytes()),
                _ => bytes.extend([rng.u64(..), rng.u64(..66)][bytes.len() / 16 % 3 % 2].to_le_bytes()),
            }
        }
    }
    bytes
}

fn on_this_machine(operations: &[(String, String)], inputs: &[u8]) -> Result<Vec<u8>> {
    let driver = format!(
        "#include <stdio.h>
        void one(void *, void *);
        long _Z13get_global_idj(int dimension) {{ return 0; }}
        int main(void) {{
          for (__int128 in[3]; fread(in, sizeof in, 1, stdin);) {{
            __int128 out[{}] = {{0}};
            one(in, out), fwrite(out, sizeof out, 1, stdout);
          }}
        }}",
        operations.len()
    );
    let scratch = Scratch::new();
    let sources = [scratch.write("driver.c", driver), scratch.write("one.ll", module(operations))];
    Tool::new("clang-22").args(sources).arg("-o").arg(scratch.path("native")).run()?;
    Ok(Tool::new(scratch.path("native")).stdin(inputs).run()?.stdout)
}

/// The bits of a NaN that an instruction computes are the device's own. Intel bounds the error of its approximations.
fn is_close(callee: &str, types: &str, got: &[u8], expected: &[u8]) -> bool {
    let computes = ["sqrt", "rcp", "fmadd", "cvtpd2ps", "cvtsd2ss"].iter().any(|part| callee.contains(part));
    let tolerance = if callee.contains("rcp") || callee.contains("rsqrt") { 1.5 / 4096.0 } else { 0.0 };
    let lanes = |bytes: &[u8]| -> Vec<f64> {
        match types.starts_with("double") {
            true => bytes.as_chunks().0.iter().map(|it| f64::from_le_bytes(*it)).collect(),
            false => bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it).into()).collect(),
        }
    };
    let agree = |(got, expected): (f64, f64)| {
        got.to_bits() == expected.to_bits()
            || (got.is_nan() && expected.is_nan())
            || (got / expected - 1.0).abs() < tolerance
    };
    got == expected || (computes && lanes(got).into_iter().zip(lanes(expected)).all(agree))
}

#[test]
fn each_gives_what_this_machine_does() -> Result<()> {
    let (operations, inputs) = (operations(false), inputs());
    let expected = on_this_machine(&self::operations(true), &inputs)?;
    assert_eq!(expected.len(), 16 * CASES * operations.len());
    let launch = Launch::new("k").buffer(&inputs).buffer(&vec![0u8; expected.len()]).global_size([CASES]);
    for route in [Route::Cpu, Route::Gpu("bmg")] {
        let got = xelower().program(module(&operations), route, &["--kernel", "k"])?.run(&launch)?.buffer::<u8>(1);
        let mut wrong = std::collections::BTreeMap::new();
        for (index, (got, expected)) in got.chunks(16).zip(expected.chunks(16)).enumerate() {
            let ((callee, types), case) = (&operations[index % operations.len()], index / operations.len());
            if !is_close(callee, types, got, expected) {
                let [input, got, expected] = [&inputs[48 * case..][..48], got, expected]
                    .map(|it| Vec::from_iter(it.as_chunks().0.iter().copied().map(u32::from_le_bytes)));
                wrong.entry((callee, types)).or_insert(format!("{input:x?} gives {got:x?}, not {expected:x?}"));
            }
        }
        assert!(wrong.is_empty(), "on {route}: {wrong:#?}");
    }
    Ok(())
}

/// Unit tests hold the manual's lists to the tables.
#[test]
fn that_covers_all_that_the_manual_lists() {
    let mut lists =
        include_str!("../../docs/x86.md").split("```text\n").skip(1).filter_map(|it| it.split("```").next());
    let tested = operations(false);
    for name in lists.next().expect("the intrinsics").lines().flat_map(expand) {
        assert!(tested.iter().any(|it| it.0 == format!("@llvm.x86.{name}")), "{name}");
    }
    for spellings in lists.next().expect("the instructions").lines().filter(|&it| it != "cpuid") {
        assert!(
            spellings.split(' ').any(|name| tested.iter().any(|it| it.0.contains(&format!("{name} ")))),
            "{spellings}"
        );
    }
}

#[test]
fn an_extension_is_dropped_only_where_cpuid_is_asked_first() -> Result<()> {
    let source = |condition: &str| {
        format!(
            "#![no_std] use core::arch::x86_64::*;
            #[target_feature(enable = \"sse4.2\")] fn checksum(word: u32) -> u32 {{ _mm_crc32_u32(0, word) }}
            #[inline(never)] fn choose(word: u32) -> u32 {{ if {condition} {{ unsafe {{ checksum(word) }} }} else {{ word + 1 }} }}
            #[no_mangle] pub fn k(word: &mut u32) {{ *word = choose(*word) }}"
        )
    };
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        let flags = [level, "-Cdebug-assertions=off"];
        let asking = rustc(source("__cpuid(1).ecx >> 20 & 1 == 1"), &flags)?;
        let mut program = xelower().program(asking, Route::Gpu("dg2"), &["--kernel", "k"])?;
        assert_eq!(program.run(&Launch::new("k").buffer(&[4u32]))?.buffer::<u32>(0), [5]);
        assert!(
            xelower().errors(rustc(source("word > 9"), &flags)?, &["--kernel", "k"])?.contains("llvm.x86.sse42.crc32")
        );
    }
    Ok(())
}

#[test]
fn the_assembly_of_core_and_of_clang_is_understood() -> Result<()> {
    let rust = "#![no_std] use core::arch::x86_64::*;
        #[no_mangle] pub unsafe fn k(words: *mut i32) {
            _mm_stream_si32(words, __cpuid_count(7, 0).ebx as i32 + 5);
            _mm_stream_si128(words.add(4).cast(), _mm_set1_epi32(6));
            _mm_sfence();
        }";
    let c = "#include <cpuid.h>
        void k(int *words) {
            unsigned a, b, c, d;
            words[0] = __get_cpuid(1, &a, &b, &c, &d) ? c : 5;
            words[4] = 6;
        }";
    let clang = Tool::new("clang-22").args(["-xc", "-O2", "-emit-llvm", "-c", "-", "-o", "-"]).stdin(c);
    for module in [rustc(rust, &[])?, clang.run()?.stdout] {
        let mut program = xelower().program(module, Route::Gpu("dg2"), &["--kernel", "k"])?;
        assert_eq!(program.run(&Launch::new("k").buffer(&[0i32; 8]))?.buffer::<i32>(0)[..5], [5, 0, 0, 0, 6]);
    }
    Ok(())
}

#[test]
fn what_has_no_row_stays_an_error() -> Result<()> {
    for (callee, types) in [
        ("@llvm.x86.sse.ldmxcsr", "void p"),
        ("@llvm.x86.sse.cmp.ps", "F F F 9"),
        ("@llvm.x86.ssse3.pshuf.b.128", "B B B"),
        ("asm inteldialect \"sqrtss $0, $0\", \"=x,0\"", "F F"),
        ("asm inteldialect \"mov $0, [$1 + 8]\", \"=r,r\"", "i64 p"),
        ("asm inteldialect \"cmovz $0, $2\", \"=r,0,r\"", "i64 i64 i64"),
    ] {
        let message = xelower().errors(module(&[(callee.into(), types.into())]), &["--kernel", "k"])?;
        assert!(message.contains("llvm.x86") || message.contains("inline assembly"), "{message}");
    }
    Ok(())
}
