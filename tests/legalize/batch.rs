//! Many small computations in one module, each run on many rows of operands: natively, and through xelower.

use std::fmt::Write;

use xelower_harness::{Igc, Launch, Result, Rng, Route, Scratch, Tool, ocloc};

use crate::{
    seed,
    values::{Ty, int},
    xelower,
};

const ROWS: usize = 96;
/// What output memory holds at first, so that a store of too many bytes shows.
const UNTOUCHED: u8 = 0xa5;

struct Case {
    operands: Vec<Ty>,
    result: Ty,
    body: String,
    ulps: u64,
    input: usize,
    output: usize,
}

#[derive(Default)]
pub struct Batch {
    cases: Vec<Case>,
    /// Declarations and definitions that cases use.
    pub prelude: String,
    input_bytes: usize,
    output_bytes: usize,
}

/// Room for a value and a gap after it.
fn slot(ty: Ty) -> usize {
    (ty.bytes() + 1).next_multiple_of(16)
}

impl Batch {
    /// Adds instructions, separated by `;`, that compute `%r` from `%a`, `%b` and so on. `$` is the type of `%a`.
    pub fn case(&mut self, operands: &[Ty], result: Ty, body: &str) -> &mut Self {
        let mut body = body.replace('$', &operands[0].to_string()).replace(';', "\n ");
        // What the spare bits of a stored byte hold is not defined.
        let stored =
            if result.bits().is_multiple_of(8) { result } else { result.of(int(result.bits().next_multiple_of(8))) };
        let (opcode, input, output) =
            (if stored == result { "bitcast" } else { "zext" }, self.input_bytes, self.output_bytes);
        write!(body, "\n  %stored = {opcode} {result} %r to {stored}").unwrap();
        self.input_bytes += operands.iter().copied().map(slot).sum::<usize>();
        self.output_bytes += slot(stored);
        self.cases.push(Case { operands: operands.to_vec(), result: stored, body, ulps: 0, input, output });
        self
    }

    /// Lets the result of the last case be this far off.
    pub fn within(&mut self, ulps: u64) {
        self.cases.last_mut().unwrap().ulps = ulps;
    }

    /// Defines `@row`, which runs every case on one row.
    fn functions(&self) -> String {
        let mut text = self.prelude.clone();
        let mut row = format!(
            "define internal void @row(ptr addrspace(1) %ins, ptr addrspace(1) %outs, i64 %row) {{
               %in = getelementptr [{} x i8], ptr addrspace(1) %ins, i64 %row
               %out = getelementptr [{} x i8], ptr addrspace(1) %outs, i64 %row\n",
            self.input_bytes, self.output_bytes
        );
        for (number, case) in self.cases.iter().enumerate() {
            row += &format!("  call void @case{number}(ptr addrspace(1) %in, ptr addrspace(1) %out)\n");
            text += &format!(
                "\ndefine internal void @case{number}(ptr addrspace(1) %in, ptr addrspace(1) %out) {{\nentry:\n"
            );
            for ((ty, offset), name) in case.inputs().zip('a'..) {
                text += &format!("  %{name}.at = getelementptr i8, ptr addrspace(1) %in, i64 {offset}\n");
                text += &format!("  %{name} = load {ty}, ptr addrspace(1) %{name}.at, align 16\n");
            }
            text +=
                &format!("  {}\n  %r.at = getelementptr i8, ptr addrspace(1) %out, i64 {}\n", case.body, case.output);
            text += &format!("  store {} %stored, ptr addrspace(1) %r.at, align 16\n  ret void\n}}\n", case.result);
        }
        text + &row + "  ret void\n}\n"
    }

    fn kernel(&self) -> String {
        format!(
            r#"target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
            target triple = "spirv64-unknown-unknown"
            {}
            declare spir_func i64 @_Z13get_global_idj(i32)
            define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) !vec_type_hint !0 {{
              %row = call spir_func i64 @_Z13get_global_idj(i32 0)
              call void @row(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %row)
              ret void
            }}
            ; This turns off the CPU runtime's vectoriser, which takes minutes on so large a kernel.
            !0 = !{{<4 x i32> undef, i32 0}}"#,
            self.functions()
        )
    }

    fn run_natively(&self, input: &[u8]) -> Result<Vec<u8>> {
        let scratch = Scratch::new();
        let (module, program) = (self.functions().replace("internal void @row", "void @row"), scratch.path("native"));
        Tool::new("clang-22")
            .args(["-w", "-lm", &format!("-DROWS={ROWS}"), &format!("-DUNTOUCHED={UNTOUCHED}")])
            .args([format!("-DINPUT={}", input.len()), format!("-DOUTPUT={}", ROWS * self.output_bytes)])
            .args([scratch.write("cases.ll", module), scratch.write("main.c", include_str!("native.c"))])
            .arg("-o")
            .arg(&program)
            .run()?;
        Ok(Tool::new(program).stdin(input).run()?.stdout)
    }

    /// Fails unless the CPU runtime computes what the host does.
    pub fn check(&self) -> Result<()> {
        self.check_on(Route::Cpu)
    }

    /// Fails unless each IGC builds the cases for a GPU, and today's code computes what the host does.
    pub fn check_for(&self, device: &str) -> Result<()> {
        if Igc::knowing(device).contains(&Igc::Old) {
            self.build_for(device)?;
        }
        self.check_on(Route::Gpu(device))
    }

    fn check_on(&self, route: Route) -> Result<()> {
        let (mut rng, mut input) = (Rng::with_seed(seed()), vec![0; ROWS * self.input_bytes]);
        for (index, row) in input.chunks_mut(self.input_bytes).enumerate() {
            for case in &self.cases {
                let first = case.operands[0].sample(&mut rng);
                for (ty, offset) in case.inputs() {
                    let repeats = ty == case.operands[0] && index % 16 == 0;
                    let value = if repeats { first.clone() } else { ty.sample(&mut rng) };
                    row[offset..][..value.len()].copy_from_slice(&value);
                }
            }
        }
        let expected = self.run_natively(&input)?;
        let launch = Launch::new("k").buffer(&input).buffer(&vec![UNTOUCHED; expected.len()]).global_size([ROWS]);
        let seen = xelower().program(self.saved_kernel()?, route, &[])?.run(&launch)?.buffer::<u8>(1);
        assert_eq!(seen.len(), ROWS * self.output_bytes);

        let rows = || {
            input.chunks(self.input_bytes).zip(expected.chunks(self.output_bytes).zip(seen.chunks(self.output_bytes)))
        };
        let first_fault = |case: &Case| rows().find_map(|(input, (expected, seen))| case.fault(input, expected, seen));
        let faults: Vec<_> = self.cases.iter().filter_map(first_fault).collect();
        assert!(faults.is_empty(), "{} cases differ on {route}:\n{}", faults.len(), faults.join("\n"));
        Ok(())
    }

    /// Fails unless the older IGC builds the cases for a GPU.
    pub fn build_for(&self, device: &str) -> Result<()> {
        ocloc(&xelower().spirv(self.saved_kernel()?, &["--device", device])?, device)?.expect_kernels(&["k"])
    }

    /// Keeps one case in `step`, since IGC is slow. With `XELOWER_FULL=1` it keeps all.
    pub fn thinned(mut self, step: usize) -> Self {
        let step = if std::env::var_os("XELOWER_FULL").is_some() { 1 } else { step };
        let mut rng = Rng::with_seed(seed());
        self.cases.retain(|_| rng.usize(..step) == 0);
        self
    }

    /// The module stays behind for whoever looks into a failure.
    fn saved_kernel(&self) -> Result<String> {
        let name = format!("{}.ll", std::thread::current().name().unwrap_or("batch"));
        let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::write(path, self.kernel())?;
        Ok(self.kernel())
    }
}

impl Case {
    /// Each operand's type, and its offset in a row.
    fn inputs(&self) -> impl Iterator<Item = (Ty, usize)> {
        self.operands.iter().scan(self.input, |next, &ty| Some((ty, std::mem::replace(next, *next + slot(ty)))))
    }

    fn fault(&self, input: &[u8], expected: &[u8], seen: &[u8]) -> Option<String> {
        let [expected, seen] =
            [expected, seen].map(|row| row[self.output..][..slot(self.result)].split_at(self.result.bytes()));
        if self.result.agree(expected.0, seen.0, self.ulps) && seen.1.iter().all(|&byte| byte == UNTOUCHED) {
            return None;
        }
        let hex = |bytes: &[u8]| bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect::<String>();
        let operands: Vec<_> = self.inputs().map(|(ty, offset)| hex(&input[offset..][..ty.bytes()])).collect();
        Some(format!(
            "  {}\n    on {operands:?}: expected {}, seen {} after {}",
            self.body,
            hex(expected.0),
            hex(seen.0),
            hex(seen.1)
        ))
    }
}
