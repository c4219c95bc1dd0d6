//! Generates the table in `docs/atomics.md` from [`choose`], and checks that the page holds it.

use super::strategy::{Access, Request, Strategy, Target, choose};
use crate::{
    ir::{
        RmwOp::{self, *},
        Space,
    },
    target::device::{ANY_DEVICE, Capabilities, Device},
};

/// The devices whose atomics are alike, and portable output that names none.
fn columns() -> Vec<(String, Target)> {
    let atomics = |it: Capabilities| {
        [
            it.fp64,
            it.atomics_16,
            it.half_min_max,
            it.global_float_add,
            it.local_float_add,
            it.global_double_add,
            it.local_cmpxchg_64,
        ]
    };
    let mut columns: Vec<(String, Target)> = Vec::new();
    for device in Device::ALL {
        match columns.iter_mut().find(|(_, target)| atomics(target.device) == atomics(device.capabilities())) {
            Some((title, _)) => *title += &format!(", {device}"),
            None => columns.push((device.to_string(), Target { device: device.capabilities(), portable: false })),
        }
    }
    columns.push(("portable".into(), Target { device: ANY_DEVICE, portable: true }));
    columns
}

fn cell(request: Request, target: Target) -> &'static str {
    match choose(request, target).0 {
        _ if request.computes_on_floats() && request.bits == 64 && !target.device.fp64 => "error",
        Strategy::Native => "native",
        Strategy::NativeOnWord => "word",
        Strategy::Loop => "loop",
        Strategy::LoopOnWord => "word loop",
        Strategy::Lock => "lock",
        other => unreachable!("{other} is not for global or local memory"),
    }
}

fn table() -> String {
    let columns = columns();
    let titles: Vec<_> = columns.iter().map(|(title, _)| title.as_str()).collect();
    let mut text =
        format!("| Type | Space | Operations | {} |\n{}|\n", titles.join(" | "), "|---".repeat(3 + titles.len()));
    let types =
        [("i8", 8), ("i16", 16), ("i32", 32), ("i64", 64), ("half", 16), ("bfloat", 16), ("float", 32), ("double", 64)];
    for ((ty, bits), space) in types.into_iter().flat_map(|ty| [(ty, Space::GLOBAL), (ty, Space::LOCAL)]) {
        let is_float = !ty.starts_with('i');
        let moves = [("load", Access::Load), ("store", Access::Store), ("cmpxchg", Access::CompareExchange)];
        let updates =
            RmwOp::ALL.iter().filter(|op| op.is_float() == is_float).map(|&op| (op.name(), Access::Update(op)));
        let mut rows: Vec<(Vec<_>, Vec<_>)> = Vec::new();
        for (name, access) in moves.into_iter().filter(|_| !is_float).chain(updates) {
            let request = Request { access, bits, is_plain_float: is_float && ty != "bfloat", has_lanes: false, space };
            let cells: Vec<_> = columns.iter().map(|(_, target)| cell(request, *target)).collect();
            match rows.iter_mut().find(|row| row.1 == cells) {
                Some(row) => row.0.push(name),
                None => rows.push((vec![name], cells)),
            }
        }
        for (names, cells) in &rows {
            let names = if rows.len() == 1 { "all".into() } else { names.join(", ") };
            text += &format!("| `{ty}` | {space} | {names} | {} |\n", cells.join(" | "));
        }
    }
    text
}

#[test]
fn the_manual_holds_the_current_table() {
    crate::manual::expect_section("atomics.md", "strategies", &table());
}

#[test]
fn a_lock_is_never_mixed_with_messages() {
    let accesses = [Access::Load, Access::Store, Access::CompareExchange, Access::Update(Add), Access::Update(FAdd)];
    for (&device, portable) in Device::ALL.iter().flat_map(|device| [(device, false), (device, true)]) {
        for (bits, space) in [8, 16, 32, 64].into_iter().flat_map(|bits| [(bits, Space::GLOBAL), (bits, Space::LOCAL)])
        {
            let target = Target { device: device.capabilities(), portable };
            let locks = accesses.map(|access| {
                choose(Request { access, bits, is_plain_float: true, has_lanes: false, space }, target).0
                    == Strategy::Lock
            });
            assert!(locks.iter().all(|&lock| lock == locks[0]), "{device}, {bits} bits, {space}");
        }
    }
}
