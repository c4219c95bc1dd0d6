//! The inkwell helpers, by execution: a value of each class goes from the host through a call and back.

use xelower::{
    Options,
    abi::{Abi, Float, Type},
    inkwell::{context::Context, module::Module},
};
use xelower_harness::{Launch, Programs, Result, spirv_val};

/// `T same(T x) { return x; }` and `kernel void NAME(T x, T *out) { *out = same(x); }`.
fn add_round_trip<'ctx>(context: &'ctx Context, module: &Module<'ctx>, abi: Abi, name: &str, ty: &Type) -> Result<()> {
    let builder = context.create_builder();
    let same = abi.function(ty.clone(), [ty.clone()]);
    let function = same.declare(module, &format!("{name}.same"))?;
    builder.position_at_end(context.append_basic_block(function, ""));
    same.build_return(&builder, Some(same.build_arguments(&builder)?[0]))?;

    let kernel = abi.kernel(Type::void(), [ty.clone(), Type::pointer(abi.default_address_space)]);
    builder.position_at_end(context.append_basic_block(kernel.declare(module, name)?, ""));
    let arguments = kernel.build_arguments(&builder)?;
    let (result, out) =
        (same.build_call(&builder, function, &arguments[..1])?.unwrap(), arguments[1].into_pointer_value());
    if ty.is_aggregate() {
        builder.build_memcpy(out, 1, result.into_pointer_value(), 1, context.i64_type().const_int(ty.size(), false))?;
    } else {
        builder.build_store(out, result)?;
    }
    Ok(kernel.build_return(&builder, None)?)
}

#[test]
fn every_class_survives_a_call_and_a_return() -> Result<()> {
    let (int, float) = (Type::signed(32), Type::float(Float::Single));
    let types = [
        Type::signed(16),
        Type::unsigned(64),
        Type::signed(128),
        Type::vector(float.clone(), 4),
        Type::atomic(int.clone()),
        Type::complex(float),
        Type::array(Type::signed(8), 5),
        Type::structure([Type::signed(8), Type::signed(64)]),
        Type::packed_structure([Type::signed(8), int.clone()]),
        Type::union([Type::structure([Type::signed(8), int.clone()]), Type::array(Type::signed(8), 8)]),
        Type::transparent_union([Type::signed(16), Type::unsigned(16)]),
        Type::structure([int.clone()]).with_layout(32, 32),
    ];
    for abi in [Abi::HIP, Abi::OPENCL] {
        // Only a language that copies kernel aggregates can hand one of these to a kernel.
        let pinned = abi.copy_kernel_aggregates.then(|| Type::structure([int.clone()]).non_trivial());
        let types: Vec<_> = types.iter().cloned().chain(pinned).collect();
        let context = Context::create();
        let module = context.create_module("round trips");
        for (index, ty) in types.iter().enumerate() {
            add_round_trip(&context, &module, abi, &format!("k{index}"), ty)?;
        }
        let report = xelower::lower(&module, &Options::portable())?;
        let spirv = xelower::emit::spirv(&module)?;
        spirv_val(&spirv)?;
        let mut program = Programs::of_spirv(&spirv)?;
        for (ty, kernel) in types.iter().zip(&report.kernels) {
            assert_eq!((kernel.args[0].size, kernel.args[0].align), (ty.size(), ty.align()), "{ty:?}");
            let bytes: Vec<_> = (0..ty.size() as u8).map(|index| 0x81 + index).collect();
            let launch = Launch::new(&kernel.name).bytes(&bytes).buffer(&vec![0u8; bytes.len()]);
            assert_eq!(program.run(&launch)?.buffer::<u8>(1), bytes, "{abi:?} {ty:?}");
        }
    }
    Ok(())
}

#[test]
fn a_call_repeats_the_convention_and_attributes() -> Result<()> {
    let context = Context::create();
    let (module, builder) = (context.create_module("call"), context.create_builder());
    let pair = Type::structure([Type::signed(32), Type::signed(32)]);
    let signature = Abi::HIP.function(pair.clone(), [Type::bool(), pair]);
    let function = signature.declare(&module, "f")?;
    builder.position_at_end(context.append_basic_block(function, ""));
    let (arguments, address) = (signature.build_arguments(&builder)?, function.as_global_value().as_pointer_value());
    let result = signature.build_indirect_call(&builder, address, &arguments, signature.result_address(function))?;
    signature.build_return(&builder, result)?;

    let call =
        "call spir_func void @f(ptr sret({ i32, i32 }) align 4 %0, i1 zeroext %1, ptr byval({ i32, i32 }) align 4 %2)";
    assert!(module.to_string().contains(&format!("{{\n  {call}\n  ret void")), "{}", module.to_string());
    Ok(())
}

#[test]
fn misuse_is_an_error() -> Result<()> {
    let context = Context::create();
    let (module, builder) = (context.create_module("misuse"), context.create_builder());
    let int = || Type::signed(32);
    let signature = Abi::HIP.function(int(), [int()]);
    let function = signature.declare(&module, "f")?;
    let declare = |signature: xelower::abi::Signature| signature.declare(&module, "bad").unwrap_err().to_string();

    assert!(declare(Abi::HIP.kernel(int(), [])).contains("cannot return a value"));
    assert!(declare(Abi::HIP.function(int(), [Type::void()])).contains("void"));
    assert!(declare(Abi::HIP.function(Type::signed(0), [])).contains("0 bits"));
    assert!(declare(Abi::HIP.function(Type::structure_at([(0, int()), (2, int())]), [])).contains("byte 4"));
    assert!(signature.build_arguments(&builder).unwrap_err().to_string().contains("not positioned"));

    builder.position_at_end(context.append_basic_block(function, ""));
    let call = |arguments: &[_]| signature.build_call(&builder, function, arguments).unwrap_err().to_string();
    assert!(call(&[]).contains("takes 1 arguments"));
    assert!(call(&[context.i8_type().const_zero().into()]).contains("expected"));
    assert!(signature.build_return(&builder, None).unwrap_err().to_string().contains("missing"));
    assert!(Abi::HIP.function(int(), []).build_arguments(&builder).is_err());
    Ok(())
}
