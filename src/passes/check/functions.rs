//! Rules for functions as a whole.

use super::{Finding, error, instructions::check_spaces_in, refuse, warning};
use crate::{
    analysis::call_graph::{Reachable, recursive_groups},
    ir::{Function, Module, Value},
    target::{
        legal,
        mangling::{demangle, source_symbol},
    },
};

pub fn check_signature(function: Function<'_>) -> Option<Finding> {
    if function.signature().is_variadic() {
        return error("the device has no variadic functions", "pass the arguments in an array or a struct");
    }
    // `kernels` has its own rules for a kernel's parameters.
    let signature = Some(function.signature()).filter(|_| !function.is_kernel())?;
    refuse(legal::type_obstacle(signature)).or_else(|| signature.parts().into_iter().find_map(check_spaces_in))
}

/// One warning for each group of functions that call each other, with a call in the cycle.
pub fn recursion<'ir>(module: Module<'ir>, reachable: &Reachable<'ir>) -> Vec<(Value<'ir>, Option<Finding>)> {
    let describe = |group: Vec<Function<'ir>>| {
        let calls_first = |instruction: &Value<'ir>| instruction.callee() == Some(group[0]);
        let call = group.iter().flat_map(|member| member.instructions()).find(calls_first)?;
        let [callee, caller] = [group[0], call.function()].map(|function| demangle(source_symbol(&function.name())));
        let through = if group.len() > 1 { format!(", through `{caller}`") } else { String::new() };
        let help = "the device's stack is small and overflows silently; use a loop, or keep the depth low";
        Some((call, warning(format!("recursion: `{callee}` calls itself{through}"), help)))
    };
    recursive_groups(module).into_iter().filter(|group| reachable.contains(*group[0])).filter_map(describe).collect()
}
