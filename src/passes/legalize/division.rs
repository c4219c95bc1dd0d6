//! LLVM's division and square root are correctly rounded. OpenCL's may be 2.5 and 3 units in the last place off
//! for `float`, and IGC's are, so `41.0 / 41.0` is below 1. Those that allow no such error are built from the
//! approximate ones here. `double` is correctly rounded on every device.

use crate::{
    analysis::notes::Note,
    ir::{Builder, Flags, Function, Module, Opcode, Set, Type, TypeKind, Value},
    rebuild::arithmetic::{
        division::{DIVISION_ERROR, Divider, ROOT_ERROR, square_root},
        lane_of,
    },
    session::Session,
    target::{builtins::maths_name, legal::is_number},
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if session.options.fast_math {
        return;
    }
    let operations = operations(module, is_narrow);
    restore_allowances(module, &operations);
    let divider = Divider::default();
    for (operation, device_error) in operations {
        let is_division = operation.is(Opcode::FDiv);
        let is_lenient = operation.allowed_error() >= device_error
            || operation.flags().has(Flags::ALLOW_APPROXIMATION)
            || (is_division && operation.flags().has(Flags::ALLOW_RECIPROCAL));
        if !is_lenient {
            operation.replace_with(by_lane(operation, |builder, operands| match *operands {
                [dividend, divisor] => divider.divide(builder, dividend, divisor),
                _ => square_root(builder, operands[0]),
            }));
        }
    }
}

/// For before xelower's own optimiser. That computes `(float)((double)a / b)` in `float`, and it has to stay exact.
pub fn settle_allowances(module: Module<'_>, _: &mut Session<'_>) {
    if !operations(module, |ty| ty.scalar().kind() == TypeKind::Double).is_empty() {
        restore_allowances(module, &operations(module, is_narrow));
        Note::SettledAllowances.add_to(module);
    }
}

/// Whether the device approximates on this type.
fn is_narrow(ty: Type<'_>) -> bool {
    is_number(ty) && matches!(ty.scalar().kind(), TypeKind::Half | TypeKind::Float)
}

/// The divisions and square roots on some types, each with the error of the device's own.
fn operations<'ir>(module: Module<'ir>, is_wanted: fn(Type<'_>) -> bool) -> Vec<(Value<'ir>, f64)> {
    let is_root = |function: &Function<'_>| {
        let signature = function.signature();
        maths_name(&function.name()) == Some("sqrt") && signature.parameters() == [signature.result()]
    };
    let roots: Set<_> = module.declarations().into_iter().filter(is_root).collect();
    let error = |instruction: Value<'ir>| match instruction.opcode()? {
        Opcode::FDiv => Some(DIVISION_ERROR),
        Opcode::Call => roots.contains(&instruction.callee()?).then_some(ROOT_ERROR),
        _ => None,
    };
    module.instructions().filter_map(|it| Some((it, error(it)?))).filter(|(it, _)| is_wanted(it.ty())).collect()
}

/// clang gives `!fpmath` to all the `float` operations of an OpenCL C file or to none, and LLVM's optimiser loses
/// some. So in a module that is one such file, those that have it speak for the rest.
fn restore_allowances(module: Module<'_>, operations: &[(Value<'_>, f64)]) {
    let is_one_file = module.named_metadata("opencl.ocl.version").len() == 1
        && module.named_metadata("llvm.ident").len() == 1
        && !Note::HostCode.is_in(module)
        && !Note::SettledAllowances.is_in(module);
    let on_floats = operations.iter().filter(|(operation, _)| operation.ty().scalar().kind() == TypeKind::Float);
    if is_one_file && on_floats.clone().any(|(operation, error)| operation.allowed_error() >= *error) {
        for (operation, error) in on_floats.filter(|(operation, _)| operation.allowed_error() == 0.0) {
            operation.allowing_error(*error);
        }
    }
}

/// Computes each lane in `float`. That has over twice the digits of `half`, so rounding twice does no harm.
fn by_lane<'ir>(operation: Value<'ir>, compute: impl Fn(&Builder<'ir>, &[Value<'ir>]) -> Value<'ir>) -> Value<'ir> {
    let (builder, ty) = (&Builder::before(operation), operation.ty());
    let lane = |lane| {
        let widened = |operand| builder.cast(Opcode::FpExt, lane_of(builder, operand, lane), builder.context().float());
        let operands: Vec<_> = operation.operands().filter(|operand| operand.ty() == ty).map(widened).collect();
        builder.cast(Opcode::FpTrunc, compute(builder, &operands), ty.scalar())
    };
    ty.lanes().map_or_else(|| lane(0), |lanes| builder.assemble(ty, &(0..lanes).map(lane).collect::<Vec<_>>()))
}
