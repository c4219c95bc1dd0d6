//! A front end in miniature: declares a kernel and a function through `xelower::abi`, lowers them, and writes SPIR-V.
//!
//!     cargo run --example front_end -- scale.spv
//!
//! It builds what a compiler would for this source, and prints the report that a host launches the kernel by:
//!
//! ```c
//! struct Line { float slope; long unused; float offset; };
//! float apply(struct Line line, float x) { return line.slope * x + line.offset; }
//! kernel void scale(float *data, struct Line line) { data[id] = apply(line, data[id]); }
//! ```

use std::error::Error;

use xelower::{
    Device, Options,
    abi::{Abi, Float, Kind, Type},
    inkwell::{
        builder::Builder,
        context::Context,
        module::Module,
        values::{FloatValue, IntValue, PointerValue},
    },
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const GENERIC: u32 = 4;

fn main() -> Result<()> {
    let output = std::env::args_os().nth(1).ok_or("usage: front_end OUTPUT.spv")?;
    let context = Context::create();
    let module = build(&context)?;
    let report = xelower::lower(&module, &Options::new(Device::Dg2))?;
    std::fs::write(output, xelower::emit::spirv(&module)?)?;
    println!("{}", serde_json::to_string_pretty(&report)?);
    Ok(())
}

fn build(context: &Context) -> Result<Module<'_>> {
    let (module, builder) = (context.create_module("front_end"), context.create_builder());
    let float = Type::float(Float::Single);
    let line = Type::structure([float.clone(), Type::signed(64), float.clone()]);
    let Kind::Record(layout) = line.kind() else { unreachable!("a struct is a record") };
    let load_float = |address| {
        Ok::<FloatValue, Box<dyn Error>>(builder.build_load(context.f32_type(), address, "")?.into_float_value())
    };

    // Aggregates come and go as addresses and all else as values, however the ABI passes them.
    let apply_signature = Abi::HIP.function(float.clone(), [line.clone(), float.clone()]);
    let apply = apply_signature.declare(&module, "apply")?;
    builder.position_at_end(context.append_basic_block(apply, "entry"));
    let arguments = apply_signature.build_arguments(&builder)?;
    let field = |index: usize| {
        let offset = context.i64_type().const_int(layout.fields[index].offset, false);
        load_float(moved_by(context, &builder, arguments[0].into_pointer_value(), offset)?)
    };
    let product = builder.build_float_mul(field(0)?, arguments[1].into_float_value(), "")?;
    apply_signature.build_return(&builder, Some(builder.build_float_add(product, field(2)?, "")?.into()))?;

    let id_signature = Abi::HIP.function(Type::unsigned(64), [Type::unsigned(32)]);
    let get_global_id = id_signature.declare(&module, "_Z13get_global_idj")?;

    let scale_signature = Abi::HIP.kernel(Type::void(), [Type::pointer(GENERIC), line.clone()]);
    let scale = scale_signature.declare(&module, "scale")?;
    builder.position_at_end(context.append_basic_block(scale, "entry"));
    let arguments = scale_signature.build_arguments(&builder)?;
    let id = id_signature.build_call(&builder, get_global_id, &[context.i32_type().const_zero().into()])?;
    let stride = context.i64_type().const_int(float.size(), false);
    let offset = builder.build_int_mul(id.ok_or("no id")?.into_int_value(), stride, "")?;
    let element = moved_by(context, &builder, arguments[0].into_pointer_value(), offset)?;
    let result = apply_signature.build_call(&builder, apply, &[arguments[1], load_float(element)?.into()])?;
    builder.build_store(element, result.ok_or("no result")?)?;
    scale_signature.build_return(&builder, None)?;
    Ok(module)
}

#[allow(unsafe_code)]
fn moved_by<'ctx>(
    context: &'ctx Context,
    builder: &Builder<'ctx>,
    base: PointerValue<'ctx>,
    bytes: IntValue<'ctx>,
) -> Result<PointerValue<'ctx>> {
    // SAFETY: inkwell's concern is indices that do not fit the type, and a single index fits any.
    Ok(unsafe { builder.build_gep(context.i8_type(), base, &[bytes], "") }?)
}
