//! Float operations, intrinsics and libm's functions.

use xelower_harness::Result;

use crate::{
    batch::Batch,
    values::{BFLOAT, BOOL, DOUBLE, FLOAT, HALF, Ty, int},
};

/// The largest error that OpenCL allows any of these functions, with one more for the host's.
const BUILTIN_ULPS: u64 = 17;

/// Adds the operations whose result is defined to the bit.
pub fn exact(batch: &mut Batch, ty: Ty) {
    let flag = ty.of(BOOL);
    for opcode in ["fadd", "fmul", "frem"] {
        batch.case(&[ty, ty], ty, &format!("%r = {opcode} $ %a, %b"));
    }
    batch.case(&[ty], ty, "%r = fneg $ %a");
    for predicate in ["false", "oeq", "one", "ord", "uno", "ueq", "ult", "true"] {
        batch.case(&[ty, ty], flag, &format!("%r = fcmp {predicate} $ %a, %b"));
    }
    for name in ["fabs", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"] {
        batch.case(&[ty], ty, &format!("%r = call $ @llvm.{name}($ %a)"));
    }
    for name in ["copysign", "minimum", "maximum", "minimumnum", "maximumnum"] {
        batch.case(&[ty, ty], ty, &format!("%r = call $ @llvm.{name}($ %a, $ %b)"));
    }
    // Which zero these give for two is not defined.
    for name in ["minnum", "maxnum"] {
        batch.case(&[ty, ty], ty, &format!("%m = call $ @llvm.{name}($ %a, $ %b); %r = fadd $ %m, zeroinitializer"));
    }
    for classes in [0, 3, 4, 24, 96, 128, 264, 504, 519, 1023] {
        batch.case(&[ty], flag, &format!("%r = call {flag} @llvm.is.fpclass($ %a, i32 {classes})"));
    }
}

fn scalar_intrinsics(batch: &mut Batch, ty: Ty) {
    batch.case(&[ty; 3], ty, "%r = call $ @llvm.fma($ %a, $ %b, $ %c)");
    batch.case(&[ty, ty], ty, "%r = fdiv $ %a, %b").within(3);
    batch.case(&[ty], ty, "%r = call $ @llvm.sqrt($ %a)").within(3);
    batch.case(&[ty, int(32)], ty, "%r = call $ @llvm.ldexp($ %a, i32 %b)");
    batch.case(&[ty, int(4)], ty, "%n = sext i4 %b to i32; %r = call $ @llvm.powi($ %a, i32 %n)").within(3);
    batch.case(&[ty], ty, "%r = call $ @llvm.powi($ %a, i32 11)");
    batch.case(&[ty], ty, "%p = call {$, i32} @llvm.frexp($ %a); %r = extractvalue {$, i32} %p, 0");
    let finite = "%z = call i1 @llvm.is.fpclass($ %a, i32 519); %f = select i1 %z, $ 1.0, $ %a";
    batch.case(
        &[ty],
        int(32),
        &format!("{finite}; %p = call {{$, i32}} @llvm.frexp($ %f); %r = extractvalue {{$, i32}} %p, 1"),
    );
    for (name, ulps) in [("modf", 0), ("sincos", BUILTIN_ULPS)] {
        for field in 0..2 {
            let body = format!("%p = call {{$, $}} @llvm.{name}($ %a); %r = extractvalue {{$, $}} %p, {field}");
            batch.case(&[ty], ty, &body).within(ulps);
        }
    }
    for name in ["lround", "llrint"] {
        batch.case(&[ty], int(64), &format!("{finite}; %s = frem $ %f, 1024.0; %r = call i64 @llvm.{name}($ %s)"));
    }
    for name in [
        "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "exp10", "log", "log2",
        "log10",
    ] {
        batch.case(&[ty], ty, &format!("%r = call $ @llvm.{name}($ %a)")).within(BUILTIN_ULPS);
    }
    for name in ["pow", "atan2"] {
        batch.case(&[ty, ty], ty, &format!("%r = call $ @llvm.{name}($ %a, $ %b)")).within(BUILTIN_ULPS);
    }
}

fn libm(batch: &mut Batch, ty: Ty, suffix: &str) {
    let mut call = |name: &str, operands: &[Ty], ulps| {
        let arguments: Vec<_> = operands.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).collect();
        batch.prelude += &format!("declare {ty} @{name}{suffix}({})\n", arguments.join(", "));
        batch.case(operands, ty, &format!("%r = call $ @{name}{suffix}({})", arguments.join(", "))).within(ulps);
    };
    for name in ["sin", "cbrt", "expm1", "log1p", "asinh", "acosh", "atanh", "erf", "erfc", "tgamma"] {
        call(name, &[ty], BUILTIN_ULPS);
    }
    ["pow", "hypot"].iter().for_each(|name| call(name, &[ty, ty], BUILTIN_ULPS));
    ["logb", "nearbyint", "round"].iter().for_each(|name| call(name, &[ty], 0));
    ["fmod", "fdim", "nextafter", "remainder"].iter().for_each(|name| call(name, &[ty, ty], 0));
    call("scalbn", &[ty, int(32)], 0);
    batch.prelude += &format!("declare {ty} @modf{suffix}({ty}, ptr)\ndeclare void @sincos{suffix}({ty}, ptr, ptr)\n");
    batch.case(&[ty], ty, &format!("%s = alloca $; %f = call $ @modf{suffix}($ %a, ptr %s); %r = load $, ptr %s"));
    let sincos =
        format!("%s = alloca $; %t = alloca $; call void @sincos{suffix}($ %a, ptr %s, ptr %t); %r = load $, ptr %t");
    batch.case(&[ty], ty, &sincos).within(BUILTIN_ULPS);
}

fn compiler_runtime(batch: &mut Batch) {
    let wide = int(128);
    for name in ["udiv", "umod", "div", "mod", "mul"] {
        batch.prelude += &format!("declare i128 @__{name}ti3(i128, i128)\n");
        let divisor = "%e = and $ %b, -2; %z = icmp eq $ %e, 0; %d = select i1 %z, $ 3, $ %e";
        batch.case(&[wide, wide], wide, &format!("{divisor}; %r = call $ @__{name}ti3($ %a, $ %d)"));
    }
    batch.prelude += "declare float @__floatuntisf(i128)\ndeclare i32 @__popcountdi2(i64)\n";
    batch.case(&[wide], FLOAT, "%r = call float @__floatuntisf($ %a)");
    batch.case(&[int(64)], int(32), "%r = call i32 @__popcountdi2($ %a)");
}

fn single_or_double(ty: Ty) -> Batch {
    let mut batch = Batch::default();
    exact(&mut batch, ty);
    scalar_intrinsics(&mut batch, ty);
    libm(&mut batch, ty, if ty == FLOAT { "f" } else { "" });
    compiler_runtime(&mut batch);
    batch
}

fn sixteen_bits(ty: Ty) -> Batch {
    let mut batch = Batch::default();
    exact(&mut batch, ty);
    batch.case(&[ty], ty, "%r = call $ @llvm.exp($ %a)").within(2);
    batch.case(&[ty], int(16), "%r = call i16 @llvm.fptosi.sat($ %a)");
    batch.case(&[int(16)], ty, &format!("%r = sitofp $ %a to {ty}"));
    batch.case(&[FLOAT], ty, &format!("%r = fptrunc $ %a to {ty}"));
    batch.case(&[ty], FLOAT, "%r = fpext $ %a to float");
    batch
}

#[test]
fn single() -> Result<()> {
    let batch = single_or_double(FLOAT);
    batch.check()?;
    batch.thinned(3).check_for("dg2")
}

#[test]
fn double() -> Result<()> {
    single_or_double(DOUBLE).check()?;
    single_or_double(DOUBLE).thinned(3).check_for("bmg")
}

#[test]
fn half() -> Result<()> {
    sixteen_bits(HALF).check()?;
    sixteen_bits(HALF).build_for("tgllp")?;
    sixteen_bits(HALF).check_for("ptl")
}

#[test]
fn bfloat() -> Result<()> {
    let mut batch = sixteen_bits(BFLOAT);
    batch.check_for("dg2")?;
    batch.case(&[DOUBLE], BFLOAT, "%r = fptrunc $ %a to bfloat");
    // The host rounds an integer twice. A double holds these exactly.
    let twice = "%d = sitofp $ %a to double; %e = fptrunc double %d to bfloat; %r = fpext bfloat %e to float";
    batch.case(&[int(40)], FLOAT, twice);
    batch.check()
}
