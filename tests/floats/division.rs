//! Division and square root against the host's, on the operands that are hardest to round.

use half::f16;
use xelower_harness::{Launch, Program, Result, Rng, Route, SIMULATED_DEVICES, clang};

use crate::xelower;

const CONSTANTS: [f32; 8] = [41.0, 0.1, 0.25, 1.999_999_9, -3e38, 1e-40, 0.0, f32::INFINITY];
const SOURCE: &str = "
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define I get_global_id(0)
    kernel void floats(global float *a, global float *b) { float x = a[I]; a[I] = x / b[I]; b[I] = sqrt(x); }
    kernel void vectors(global float4 *a, global float4 *b) { float4 x = a[I]; a[I] = x / b[I]; b[I] = sqrt(x); }
    kernel void halves(global half2 *a, global half2 *b) { half2 x = a[I]; a[I] = x / b[I]; b[I] = sqrt(x); }
    kernel void constants(global float *a, global float8 *b) {
        b[I] = a[I] / (float8)(41.0f, 0.1f, 0.25f, 1.9999999f, -3e38f, 1e-40f, 0.0f, INFINITY);
    }";

fn module() -> Result<Vec<u8>> {
    clang(SOURCE, &["-cl-fp32-correctly-rounded-divide-sqrt"])
}

fn hard_operands(count: usize) -> (Vec<f32>, Vec<f32>) {
    const EDGES: &[u32] = &[0, 1, 3, 0x7f_ffff, 0x80_0000, 0x3f80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000];
    let mut rng = Rng::with_seed(1);
    let pair = |_| {
        let (first, second) = (rng.u32(1 << 23..1 << 24), rng.u32(1 << 23..1 << 24));
        let (a, b) = match rng.u8(..8) {
            0 => (EDGES[rng.usize(..EDGES.len())], EDGES[rng.usize(..EDGES.len())]),
            1 => (rng.u32(..), rng.u32(..)),
            // A denormal quotient that is a tie, or nearly one.
            2 => ((rng.u32(..1 << 12) * 3).wrapping_add(rng.u32(..2)), 6f32.to_bits() - 1 + rng.u32(..3)),
            3 => (rng.u32(..40 << 23), rng.u32(120 << 23..170 << 23)),
            // A root next to a midpoint.
            4 => (((f64::from(first) + 0.5).powi(2) as f32).to_bits() - (rng.u32(..80) << 24), second),
            kind => {
                let divisor = if kind == 5 { (1 << 24) - 1 - 2 * rng.u32(..16) } else { second | 1 };
                let scaled = |digits: u32, field: u32| (digits as f32).to_bits() & 0x7f_ffff | field << 23;
                let dividend = next_to_midpoint(divisor, if rng.bool() { 1 } else { -1 });
                let field = if rng.bool() { 127 } else { rng.u32(1..255) };
                (scaled(dividend, field), scaled(divisor, rng.u32(1..255)))
            }
        };
        (f32::from_bits(a | (rng.u32(..8) / 7) << 31), f32::from_bits(b | rng.u32(..2) << 31))
    };
    (0..count).map(pair).unzip()
}

/// The digits whose quotient by an odd divisor is as near to a midpoint as any: `digits * 2^25 = m * divisor + side`.
fn next_to_midpoint(divisor: u32, side: i64) -> u32 {
    let divisor = i64::from(divisor);
    (0..25).fold(side.rem_euclid(divisor), |digits, _| (digits + digits % 2 * divisor) / 2) as u32
}

fn expect_same(what: &str, operands: (f32, f32), got: f32, wanted: f32) {
    let agree = got.to_bits() == wanted.to_bits() || (got.is_nan() && wanted.is_nan());
    assert!(agree, "{what} of {operands:?} is {got:e}, not {wanted:e}");
}

fn check(program: &mut Program, count: usize, place: &str) -> Result<()> {
    let (a, b) = hard_operands(count);
    for (kernel, lanes) in [("floats", 1), ("vectors", 4)] {
        let after = program.run(&Launch::new(kernel).buffer(&a).buffer(&b).global_size([count / lanes]))?;
        let (quotients, roots, what) = (after.buffer::<f32>(0), after.buffer::<f32>(1), format!("{kernel} on {place}"));
        for i in 0..count {
            expect_same(&what, (a[i], b[i]), quotients[i], a[i] / b[i]);
            expect_same(&what, (a[i], 0.0), roots[i], a[i].sqrt());
        }
    }
    let launch = Launch::new("constants").buffer(&a).buffer(&vec![0f32; count]).global_size([count / 8]);
    for (i, got) in program.run(&launch)?.buffer::<f32>(1).into_iter().enumerate() {
        let (a, b) = (a[i / 8], CONSTANTS[i % 8]);
        expect_same(&format!("constants on {place}"), (a, b), got, a / b);
    }

    let mut rng = Rng::with_seed(2);
    let (a, b): (Vec<u16>, Vec<u16>) = (0..count).map(|i| ((i as u16).reverse_bits(), rng.u16(..))).unzip();
    let after = program.run(&Launch::new("halves").buffer(&a).buffer(&b).global_size([count / 2]))?;
    let (quotients, roots, what) = (after.buffer::<u16>(0), after.buffer::<u16>(1), format!("halves on {place}"));
    let (widened, rounded) = (|bits| f16::from_bits(bits).to_f32(), |value| f16::from_f32(value).to_f32());
    for i in 0..count {
        let (a, b) = (widened(a[i]), widened(b[i]));
        expect_same(&what, (a, b), widened(quotients[i]), rounded(a / b));
        expect_same(&what, (a, 0.0), widened(roots[i]), rounded(a.sqrt()));
    }
    Ok(())
}

#[test]
fn they_are_correctly_rounded_on_every_route() -> Result<()> {
    let module = module()?;
    for route in SIMULATED_DEVICES.map(Route::Gpu).into_iter().chain([Route::Cpu]) {
        let mut program = xelower().program(&module, route, &[])?;
        if let Some(simulation) = program.simulation() {
            simulation.settings.rough_maths = true;
        }
        check(&mut program, 1 << 15, &route.to_string())?;
    }
    Ok(())
}

/// OpenCL allows larger errors than the CPU runtime or the simulator makes, so each guess is spoiled here.
#[test]
fn they_do_not_depend_on_the_last_bits_of_their_guesses() -> Result<()> {
    const SPOIL: &str = "
        define internal spir_func float @spoil(float %guess) {
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          %choice = urem i64 %id, 13
          %short = trunc i64 %choice to i32
          %error = sub i32 %short, 6
          %bits = bitcast float %guess to i32
          %moved = add i32 %bits, %error
          %spoiled = bitcast i32 %moved to float
          %is_regular = call i1 @llvm.is.fpclass.f32(float %guess, i32 408)
          %stays_regular = call i1 @llvm.is.fpclass.f32(float %spoiled, i32 408)
          %may_err = and i1 %is_regular, %stays_regular
          %result = select i1 %may_err, float %spoiled, float %guess
          ret float %result
        }";
    let (mut text, mut spoiled) = (String::new(), 0);
    for line in xelower().text(module()?, &["--portable"])?.lines() {
        text += &match line.split_once(" = ").filter(|_| line.contains("!fpmath")) {
            Some((name, guess)) => {
                spoiled += 1;
                format!("%guess.{spoiled} = {guess}\n{name} = call spir_func float @spoil(float %guess.{spoiled})\n")
            }
            None => format!("{line}\n"),
        };
    }
    assert!(spoiled > 20);
    check(&mut xelower().program(text + SPOIL, Route::Cpu, &["--fast-math"])?, 1 << 19, "spoiled guesses")
}
