//! Writes the OpenCL C that calls a batch of overloads.

use std::collections::BTreeSet;

use super::declaration::{Overload, Type};
use super::values::{Column, Domain, ITEMS, SLOT_BYTES, Scalar};

/// The calls in one kernel.
pub const CALLS: usize = 16;
pub const GROUP: usize = 32;

pub fn names(overloads: &[Overload]) -> Vec<String> {
    (0..overloads.len().div_ceil(CALLS)).map(|index| format!("k{index}")).collect()
}

/// With `declare`, it repeats the header's declarations, since clang knows only Khronos' by itself.
fn prelude(overloads: &[Overload], declare: bool) -> String {
    let extensions =
        ["fp16", "fp64", "int64_base_atomics", "int64_extended_atomics", "gl_msaa_sharing", "mipmap_image"];
    let pragmas = extensions.map(|extension| format!("#pragma OPENCL EXTENSION cl_khr_{extension} : enable\n"));
    pragmas.into_iter().chain(overloads.iter().filter(|_| declare).map(|it| format!("{};\n", it.declaration))).collect()
}

pub fn callers(overloads: &[Overload]) -> String {
    let caller = |(index, overload): (usize, &Overload)| {
        let spelled = |(at, ty): (usize, &Type)| match ty.space {
            Some(space) => format!("{space} {} {} *a{at}", if ty.is_const { "const" } else { "" }, ty.name),
            None => format!("{} a{at}", ty.name),
        };
        let parameters: Vec<_> = overload.parameters.iter().enumerate().map(spelled).collect();
        let arguments: Vec<_> = (0..parameters.len()).map(|at| format!("a{at}")).collect();
        format!("void f{index}({}) {{ {}({}); }}\n", parameters.join(", "), overload.name, arguments.join(", "))
    };
    prelude(overloads, true) + &String::from_iter(overloads.iter().enumerate().map(caller))
}

pub fn has_sub_groups(overloads: &[Overload]) -> bool {
    overloads.iter().any(|overload| overload.name.contains("sub_group"))
}

pub fn source(overloads: &[Overload], declare: bool) -> String {
    let mut source = prelude(overloads, declare);
    let attribute = if has_sub_groups(overloads) { "__attribute__((intel_reqd_sub_group_size(16)))" } else { "" };
    for (name, overloads) in names(overloads).iter().zip(overloads.chunks(CALLS)) {
        let types = overloads.iter().flat_map(|overload| &overload.parameters).map(|ty| ty.name.as_str());
        let handles: BTreeSet<_> = types.filter(|name| name.contains("image") || *name == "sampler_t").collect();
        let handles: String = handles.into_iter().map(|name| format!(", {name} {}", handle(name))).collect();
        let (columns, mut calls, mut first_output) = (columns(overloads), String::new(), 0);
        for overload in overloads {
            calls += &call(overload, &columns, first_output);
            first_output += outputs(overload).len();
        }
        source += &format!(
            "{attribute} kernel void {name}(global const uchar *in, constant uchar *fixed, global uchar *out{handles}) {{
            local ulong16 shared[2][{GROUP}][2];
            size_t row = get_global_id(0) * {SLOT_BYTES};\n{calls}}}\n"
        );
    }
    source
}

fn handle(type_name: &str) -> String {
    format!("the_{}", type_name.replace(' ', "_"))
}

/// How many elements a call may touch behind a pointer.
fn reach(overload: &Overload, ty: &Type) -> usize {
    let is_block = ["vload", "vstore"].iter().any(|start| overload.name.starts_with(start));
    if is_block { 32 } else { ty.number().map_or(1, |(_, lanes)| lanes) }
}

fn written(overload: &Overload) -> impl Iterator<Item = (usize, &Type)> {
    let is_written = |(_, ty): &(usize, &Type)| ty.space.is_some() && !ty.is_const && ty.number().is_some();
    overload.parameters.iter().enumerate().filter(is_written)
}

/// The element type and the number of elements of each output.
pub fn outputs(overload: &Overload) -> Vec<(Scalar, usize)> {
    let result = overload.result.number().unwrap_or((Scalar::named("char").expect("a type"), 0));
    let memories = written(overload).filter_map(|(_, ty)| Some((ty.number()?.0, reach(overload, ty))));
    [result].into_iter().chain(memories).collect()
}

/// OpenCL leaves these undefined at the edges, or lets each compiler choose.
fn domain(overload: &Overload, position: usize) -> Domain {
    let (name, is_float) = (overload.name.as_str(), |ty: &Type| ty.number().is_some_and(|it| it.0.is_float()));
    let on_floats = overload.parameters.iter().any(is_float);
    let is_tame = match name {
        "clamp" => position > 0 || on_floats,
        "max" | "min" | "mix" | "smoothstep" | "mad" => on_floats,
        "mad24" | "mul24" => true,
        _ if name.starts_with("convert_") => on_floats && !is_float(&overload.result) && !name.contains("_sat"),
        _ if name.starts_with("bitfield") => position + 2 >= overload.parameters.len(),
        _ => name.starts_with("get_") || (on_floats && (name.contains("_group_") || name.starts_with("atomic_fetch"))),
    };
    if is_tame { Domain::Tame } else { Domain::Edges }
}

fn is_on_predicates(overload: &Overload) -> bool {
    overload.name.contains("_logical_") || matches!(overload.name.as_str(), "work_group_all" | "work_group_any")
}

/// The arguments that have to be constants, or the same in all work-items.
fn fixed_argument(overload: &Overload, position: usize) -> Option<&'static str> {
    let (name, ty) = (overload.name.as_str(), &overload.parameters[position]);
    let is_scalar_int =
        ty.space.is_none() && ty.number().is_some_and(|(scalar, lanes)| !scalar.is_float() && lanes == 1);
    let is_last = position + 1 == overload.parameters.len();
    Some(match ty.name.as_str() {
        "memory_order" if name == "atomic_work_item_fence" => "memory_order_acq_rel",
        "memory_order" => "memory_order_relaxed",
        "memory_scope" => "memory_scope_work_group",
        "cl_mem_fence_flags" => "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE",
        "event_t" | "clk_event_t" if ty.space.is_some() => "0",
        "event_t" => "0",
        "clk_event_t" => "create_user_event()",
        "queue_t" => "get_default_queue()",
        "reserve_id_t" => "({ reserve_id_t any; any; })",
        // The CPU runtime's own compile works on the bits of a predicate.
        _ if is_on_predicates(overload) && position == 0 => "get_global_id(0) % 3 != 1",
        _ if name == "sub_group_inverse_ballot" => "(uint4)(0x1234)",
        _ if !is_scalar_int => return None,
        "size_t" if name.starts_with("work_group_broadcast") && position > 1 => "0",
        "size_t" if !name.starts_with("atomic") => "1",
        _ if position == 0 || (!is_last && !name.contains("rotate")) => return None,
        _ if name.contains("shuffle_up") || name.contains("shuffle_down") => {
            if name.starts_with("intel") {
                "3"
            } else {
                "0"
            }
        }
        _ if name.contains("sub_group") && !name.contains("block_write") => "4",
        _ => return None,
    })
}

fn column(overload: &Overload, position: usize) -> Option<Column> {
    let (scalar, _) =
        overload.parameters[position].number().filter(|_| fixed_argument(overload, position).is_none())?;
    Some(Column { scalar, domain: domain(overload, position), position })
}

/// The inputs of one kernel, in the order of its buffer.
pub fn columns(overloads: &[Overload]) -> Vec<Column> {
    let mut columns = Vec::new();
    for overload in overloads {
        for column in (0..overload.parameters.len()).filter_map(|position| column(overload, position)) {
            columns.extend((!columns.contains(&column)).then_some(column));
        }
    }
    columns
}

fn call(overload: &Overload, columns: &[Column], first_output: usize) -> String {
    let output = |number: usize| format!("(out + {} + row)", (first_output + number) * ITEMS * SLOT_BYTES);
    let (mut before, mut arguments, mut after) = (String::new(), Vec::new(), String::new());
    for (position, ty) in overload.parameters.iter().enumerate() {
        let name = &ty.name;
        let Some(column) = column(overload, position) else {
            arguments.push(match (fixed_argument(overload, position), ty.number(), ty.space) {
                (Some(fixed), Some(_), _) => format!("({name})({fixed})"),
                (Some(fixed), None, _) => fixed.to_owned(),
                (None, _, Some(_)) => "out".to_owned(),
                (None, _, None) => handle(name),
            });
            continue;
        };
        let offset = columns.iter().position(|&known| known == column).expect("a column") * ITEMS * SLOT_BYTES;
        let element = column.scalar.name();
        let input = format!("(in + {offset} + row)");
        let Some(space) = ty.space else {
            arguments.push(format!("*(global const {name} *){input}"));
            continue;
        };
        let kept = written(overload).position(|(at, _)| at == position).map(|number| output(number + 1));
        // The work-items of a group share the memory of a block access or of a copy.
        let is_shared = overload.name.contains("_block_") || overload.name.starts_with("async");
        let copy = |to: &str, from: &str, spaces: [&str; 2]| {
            let [to_space, from_space] = spaces;
            let count = reach(overload, ty);
            format!(
                "for (int j = 0; j < {count}; j++) (({to_space} {element} *){to})[j] = (({from_space} const {element} *){from})[j];\n"
            )
        };
        let (memory, space) = match (space, &kept) {
            ("constant", _) => (format!("(fixed + {offset} + row)"), space),
            ("local", _) if is_shared => {
                let own = "shared[0][get_local_id(0)]";
                before += &format!(
                    "for (int j = 0; j < 2; j++) {own}[j] = ((global const ulong16 *){input})[j];\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                );
                after += "barrier(CLK_LOCAL_MEM_FENCE);\n";
                after.extend(kept.iter().map(|kept| format!("*(global ulong16 *){kept} = {own}[0];\n")));
                arguments.push(format!("(local {name} *)shared[0][get_local_id(0) & 16]"));
                continue;
            }
            ("global", _) if is_shared => {
                let start = kept.unwrap_or(input);
                arguments.push(format!("(global {name} *)({start} - row % {})", 16 * SLOT_BYTES));
                continue;
            }
            ("global", None) => (input.clone(), space),
            ("global", Some(kept)) => {
                before += &copy(kept, &input, ["global", "global"]);
                (kept.clone(), space)
            }
            // An atomic cannot be private. A pointer with no space is generic, or else private.
            ("local", _) | ("", _) if space == "local" || name.starts_with("atomic") => {
                (format!("shared[{}][get_local_id(0)]", position.min(1)), "local")
            }
            _ => {
                before += &format!("ulong16 own{position}[2];\n");
                (format!("own{position}"), "private")
            }
        };
        if matches!(space, "local" | "private") {
            before += &copy(&memory, &input, [space, "global"]);
            after.extend(kept.iter().map(|kept| copy(kept, &memory, ["global", space])));
        }
        let generic = if ty.space == Some("") { format!("({name} *)") } else { String::new() };
        arguments.push(format!("{generic}({space} {name} *){memory}"));
    }
    let (call, result) = (format!("{}({})", overload.name, arguments.join(", ")), &overload.result.name);
    let statement = match result.as_str() {
        "event_t" => format!("event_t done = {call}; wait_group_events(1, &done)"),
        // True is any number but 0, and the CPU runtime's own compile has both 1 and -1.
        "int" if is_on_predicates(overload) => format!("*(global int *){} = {call} != 0", output(0)),
        _ if overload.result.number().is_some() => format!("*(global {result} *){} = {call}", output(0)),
        _ => call,
    };
    format!("{{\n{before}{statement};\n{after}}}\n")
}
