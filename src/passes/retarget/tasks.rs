//! Julia's code finds its running task even where it needs none: to tell the collector of its roots, and to poll it.
//! The device has no collector, so that goes. Any other use of the task becomes a call that `xe-check` refuses.

use crate::{
    analysis::notes::Note,
    dialect::julia,
    ir::{Builder, Function, Module, Opcode, Set, Type, Value},
    rebuild::signature::call_in_place_of,
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if !Note::HostCode.is_in(module) {
        return;
    }
    let mut tasks = Vec::new();
    for function in module.functions().into_iter().filter(|&it| julia::takes_task(it) && !it.is_address_taken()) {
        tasks.extend(drop_task_parameter(function));
    }
    for instruction in module.instructions() {
        if julia::finds_task(instruction) {
            let task = unknown_task(&Builder::before(instruction), instruction.ty());
            instruction.replace_with(task);
            tasks.push(task);
        } else if julia::reads_array_header(instruction) {
            let help = "pass a `Ptr` and a length, and wrap them in a struct that is an `AbstractVector`";
            session.error(instruction, "an `Array` or a `Memory` needs Julia's runtime, which the device lacks", help);
        }
    }
    tasks.into_iter().for_each(drop_bookkeeping);
}

fn unknown_task<'ir>(builder: &Builder<'ir>, ty: Type<'ir>) -> Value<'ir> {
    builder.call_builtin(julia::TASK, ty, &[], &["willreturn", "memory"])
}

/// Gives what stands for the parameter in the function's body.
fn drop_task_parameter(old: Function<'_>) -> Option<Value<'_>> {
    let (signature, calls) = (old.signature(), old.calls());
    let origins: Vec<_> = (1..old.parameters().len()).map(Some).collect();
    let new = old.successor(signature.result().function(&signature.parameters()[1..]), &origins);
    old.parameters().into_iter().skip(1).zip(new.parameters()).for_each(|(old, new)| old.replace_uses_with(new));
    let task =
        (!new.is_declaration()).then(|| unknown_task(&Builder::before(new.after_allocas()), old.parameter(0).ty()));
    task.inspect(|&task| old.parameter(0).replace_uses_with(task));
    for call in calls {
        call.replace_with(call_in_place_of(&Builder::before(call), call, new, &call.arguments()[1..], &origins));
    }
    old.erase_symbol();
    task
}

/// Drops the stores that link a frame of roots to the task, and the loads that poll.
fn drop_bookkeeping(task: Value<'_>) {
    let (mut derived, mut needless, mut next) = (vec![task], Set::default(), 0);
    while let Some(&pointer) = derived.get(next) {
        next += 1;
        for user in pointer.uses().into_iter().map(|slot| slot.user) {
            match user.opcode() {
                Some(Opcode::Load) if user.is_volatile() && !user.is_used() => _ = needless.insert(user),
                Some(Opcode::Load | Opcode::Gep | Opcode::BitCast) if user.ty().is_pointer() => derived.push(user),
                Some(Opcode::Store) if user.operand(0).ty().is_pointer() => _ = needless.insert(user),
                _ => {}
            }
        }
    }
    needless.into_iter().for_each(Value::erase);
    Value::erase_if_dead(derived);
}
