//! A model of GenISA in plain IR, so that the CPU runtime can execute a module lowered for a GPU.
//!
//! Each atomic intrinsic becomes a compare-exchange loop. The model follows the hardware where a
//! lowering could go wrong: it goes by the address operand, its float compare-exchange compares
//! floats and not bits, and it refuses an operation number that does not fit the type. It does not
//! model the lockstep of SIMD lanes, or a weak memory order.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use crate::listing::{self, Call};

const INTRINSIC: &str = "llvm.genx.GenISA.";
const BUILTIN: &str = "__builtin_IB_";

/// The standard functions that the model calls.
const IMPORTS: [&str; 3] = [
    "declare spir_func i64 @_Z12get_local_idj(i32)",
    "declare spir_func void @_Z21__spirv_MemoryBarrierii(i32, i32)",
    "declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)",
];

/// SPIR-V for the CPU runtime from xelower's lowered text: [`model`], then the stock route.
pub fn modelled_spirv(lowered: &str) -> Result<Vec<u8>> {
    crate::stock_spirv(model(lowered)?)
}

/// The same module, with each call of GenISA or an IGC builtin sent to a body in plain IR.
pub fn model(lowered: &str) -> Result<String> {
    let is_modelled = |name: &str| name.starts_with(INTRINSIC) || name.starts_with(BUILTIN);
    let mut definitions = BTreeMap::new();
    let mut text = String::new();
    for line in lowered.lines() {
        if let Some(call) = listing::call(line).filter(|call| is_modelled(call.callee)) {
            let definition = define(&call).with_context(|| format!("cannot model `{line}`"))?;
            let next = definitions.len();
            let number = *definitions.entry(definition).or_insert(next);
            text += &line.replacen(call.callee, &format!("model.{number}"), 1);
        } else if !(line.starts_with("declare ") && listing::symbols(line).any(is_modelled)) {
            text += line;
        }
        text += "\n";
    }
    for (definition, number) in definitions {
        text += &definition.replace("@model", &format!("@model.{number}"));
    }
    for import in IMPORTS {
        let mention: String = listing::symbols(import).map(|name| format!("@{name}(")).collect();
        if text.contains(&mention) && !lowered.contains(&mention) {
            text += &format!("{import}\n");
        }
    }
    Ok(text)
}

/// A function `@model` that does what this call does.
fn define(call: &Call) -> Result<String> {
    let name = call.callee.trim_start_matches(INTRINSIC).trim_start_matches(BUILTIN);
    let local_id = |dimension: u32| {
        let id = format!("%id = call spir_func i64 @_Z12get_local_idj(i32 {dimension})");
        ("i32", format!("{id}\n%narrow = trunc i64 %id to i32\nret i32 %narrow"))
    };
    let void = |call: &str| ("void", format!("call spir_func void @{call}\nret void"));
    let (result, body) = match name {
        "get_local_id_x" => local_id(0),
        "get_local_id_y" => local_id(1),
        "get_local_id_z" => local_id(2),
        "eu_thread_pause" => ("void", "ret void".to_owned()),
        // The strongest fence there is, and a barrier that orders no memory.
        "memoryfence" | "system_memfence" => void("_Z21__spirv_MemoryBarrierii(i32 1, i32 784)"),
        "threadgroupbarrier" => void("_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 0)"),
        _ => return define_atomic(name, &call.args),
    };
    let types: Vec<_> = call.args.iter().filter_map(|arg| arg.split(' ').next()).collect();
    Ok(format!("define internal {result} @model({}) {{\n{body}\n}}\n", types.join(", ")))
}

fn define_atomic(name: &str, args: &[&str]) -> Result<String> {
    let parts: Vec<_> = name.split('.').collect();
    let ([family, suffix, space, address], [_, _, _, last]) = (&parts[..], args) else {
        bail!("no such intrinsic");
    };
    let (ty, bits) = match *suffix {
        "i16" => ("i16", 16),
        "i32" => ("i32", 32),
        "i64" => ("i64", 64),
        "f16" => ("half", 16),
        "f32" => ("float", 32),
        "f64" => ("double", 64),
        _ => bail!("no atomic has this type"),
    };
    let (family, pointer, address, locate) = match (family.strip_suffix("A64"), *space, *address) {
        (Some(family), "p1", "p1") => (family, "ptr addrspace(1)", "ptr addrspace(1)", "%offset = add i64 0, 0"),
        (None, "p3", "i32") => (*family, "ptr addrspace(3)", "i32", LOCAL_OFFSET),
        _ => bail!("the address space does not fit the intrinsic"),
    };
    let base = if address == "i32" { "%pointer" } else { "%address" };
    let number = || -> Result<u32> {
        let constant = last.strip_prefix("i32 ").and_then(|number| number.parse().ok());
        constant.context("the operation must be a constant")
    };
    let exchange_if = |test| format!("%hit = {test} {ty} %old, %a\n%new = select i1 %hit, {ty} %b, {ty} %old");
    let (last_type, update) = match (family, ty.starts_with('i')) {
        ("intatomicraw", true) => ("i32", integer_update(number()?, bits)?),
        ("floatatomicraw", false) => ("i32", float_update(number()?, ty)?),
        ("icmpxchgatomicraw", true) => (ty, exchange_if("icmp eq")),
        ("fcmpxchgatomicraw", false) => (ty, exchange_if("fcmp oeq")),
        _ => bail!("the type does not fit the intrinsic"),
    };

    // The CPU runtime has no 16-bit atomics, so those work on the word around them.
    let (word, find_word, extract, insert) = if bits == 16 {
        ("i32", FIND_WORD.replace("PTR", pointer), EXTRACT_HALF_WORD.to_owned(), INSERT_HALF_WORD.to_owned())
    } else {
        (
            if bits == 32 { "i32" } else { "i64" },
            format!("%word = getelementptr i8, {pointer} %cell, i64 0"),
            format!("%old.bits = or i{bits} %seen, 0"),
            format!("%wanted = or i{bits} %new.bits, 0"),
        )
    };
    // The first guess is 0: a failed exchange is the atomic load.
    Ok(format!(
        "define internal {ty} @model({pointer} %pointer, {address} %address, {ty} %a, {last_type} %b) {{
        entry:
          {locate}
          %cell = getelementptr i8, {pointer} {base}, i64 %offset
          {find_word}
          br label %retry
        retry:
          %seen = phi {word} [ 0, %entry ], [ %found, %retry ]
          {extract}
          %old = bitcast i{bits} %old.bits to {ty}
          {update}
          %new.bits = bitcast {ty} %new to i{bits}
          {insert}
          %pair = cmpxchg {pointer} %word, {word} %seen, {word} %wanted monotonic monotonic
          %found = extractvalue {{ {word}, i1 }} %pair, 0
          %done = icmp eq {word} %found, %seen
          br i1 %done, label %exit, label %retry
        exit:
          ret {ty} {result}
        }}\n",
        result = if family == "intatomicraw" && matches!(number()?, 15 | 40) { "%new" } else { "%old" },
    ))
}

/// A local address on the CPU has 64 bits. The operand gives the low half, the pointer the rest.
const LOCAL_OFFSET: &str = "%low = ptrtoint ptr addrspace(3) %pointer to i32
    %difference = sub i32 %address, %low
    %offset = sext i32 %difference to i64";

const FIND_WORD: &str = "%at = ptrtoint PTR %cell to i64
    %within = and i64 %at, 3
    %back = sub i64 0, %within
    %word = getelementptr i8, PTR %cell, i64 %back
    %bytes = trunc i64 %within to i32
    %shift = shl i32 %bytes, 3";

const EXTRACT_HALF_WORD: &str = "%shifted = lshr i32 %seen, %shift
    %old.bits = trunc i32 %shifted to i16";

const INSERT_HALF_WORD: &str = "%changed = xor i16 %old.bits, %new.bits
    %widened = zext i16 %changed to i32
    %flips = shl i32 %widened, %shift
    %wanted = xor i32 %seen, %flips";

/// Computes `%new` from `%old` and the operand `%a`.
fn integer_update(number: u32, bits: u32) -> Result<String> {
    let binary = |op: &str, operands: &str| format!("%new = {op} i{bits} {operands}");
    let keep_if =
        |test: &str| format!("%keep = icmp {test} i{bits} %old, %a\n%new = select i1 %keep, i{bits} %old, i{bits} %a");
    let operation = match (number, bits) {
        (0..=15, 16 | 32) | (23 | 24, _) => number,
        (25..=40, 64) => number - 25,
        (41 | 42 | 44 | 45, 16) => return Ok(bfloat_update(number)),
        _ => bail!("{number} is no operation on i{bits}"),
    };
    Ok(match operation {
        0 => binary("add", "%old, %a"),
        1 => binary("sub", "%old, %a"),
        2 => binary("add", "%old, 1"),
        3 | 15 => binary("sub", "%old, 1"),
        4 | 11 => keep_if("slt"),
        5 | 12 => keep_if("sgt"),
        6 | 24 => binary("or", "%a, 0"),
        8 => binary("and", "%old, %a"),
        9 => binary("or", "%old, %a"),
        10 => binary("xor", "%old, %a"),
        13 => keep_if("ugt"),
        14 => keep_if("ult"),
        23 => binary("or", "%old, 0"),
        _ => bail!("compare-exchange has an intrinsic of its own"),
    })
}

/// Computes `%new` from `%old` and the operand `%a`.
fn float_update(number: u32, ty: &str) -> Result<String> {
    let operation = match (number, ty) {
        (16 | 17, _) | (19 | 20, "half" | "float") => number,
        (21 | 22, "double") => number - 2,
        (23, _) => return Ok(format!("%new = bitcast {ty} %old to {ty}")),
        (24, _) => return Ok(format!("%new = bitcast {ty} %a to {ty}")),
        _ => bail!("{number} is no operation on {ty}"),
    };
    Ok(float_arithmetic(operation, ty, "%new", "%old", "%a"))
}

/// FMIN 16, FMAX 17, FADD 19 or FSUB 20. The first two prefer a number to a NaN.
fn float_arithmetic(operation: u32, ty: &str, result: &str, x: &str, y: &str) -> String {
    let keep_if = |test: &str| {
        format!(
            "%wins = fcmp {test} {ty} {x}, {y}
             %nan = fcmp uno {ty} {y}, {y}
             %keep = or i1 %wins, %nan
             {result} = select i1 %keep, {ty} {x}, {ty} {y}"
        )
    };
    match operation {
        16 => keep_if("olt"),
        17 => keep_if("ogt"),
        19 => format!("{result} = fadd {ty} {x}, {y}"),
        _ => format!("{result} = fsub {ty} {x}, {y}"),
    }
}

/// bfloat travels as `i16`, is the top half of a float, and rounds to the nearest even.
fn bfloat_update(number: u32) -> String {
    let widen = |value: &str| {
        format!(
            "{value}.wide = zext i16 {value} to i32
             {value}.top = shl i32 {value}.wide, 16
             {value}.float = bitcast i32 {value}.top to float\n"
        )
    };
    widen("%old")
        + &widen("%a")
        + &float_arithmetic(number - 25, "float", "%exact", "%old.float", "%a.float")
        + "
        %exact.bits = bitcast float %exact to i32
        %kept = lshr i32 %exact.bits, 16
        %odd = and i32 %kept, 1
        %bias = add i32 %odd, 32767
        %rounded = add i32 %exact.bits, %bias
        %top = lshr i32 %rounded, 16
        %new = trunc i32 %top to i16"
}
