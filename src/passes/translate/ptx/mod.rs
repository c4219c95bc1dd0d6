//! Translates inline PTX that runs straight through, one instruction at a time, by the rows of `dialect::gpu::ptx`.
//!
//! The carry flag outlives a statement, so it is a stack slot of the function. Code for long numbers wraps each
//! instruction in a helper of its own; those are inlined first, as NVIDIA's compiler would have to.

mod parse;
mod registers;

use self::{
    parse::{Instruction, Statement, unreadable},
    registers::Registers,
};
use crate::{
    analysis::call_graph::callers_of,
    dialect::gpu::{Call, ptx, signature},
    ir::{Builder, Function, Module, Opcode, Set, Space, Type, Value},
    rebuild::{inline::inline_helpers, term::Term},
    session::Session,
    target::legal::Obstacle,
};

/// What the carry flag holds before any instruction has set it.
const NO_CARRY: &str = "xelower.no_carry";

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if !module.triple().starts_with("nvptx") {
        return;
    }
    inline_carrying_helpers(module);
    for function in module.definitions() {
        let calls: Vec<_> = function.instructions().into_iter().filter_map(|it| Some((it, text_of(it)?))).collect();
        let carry = calls.iter().any(|(_, text)| uses_carry(text)).then(|| carry_slot(function));
        for (call, text) in calls {
            match translate(&Builder::before(call), call, &text, carry) {
                Ok(()) => call.erase(),
                Err(Obstacle { cause, remedy }) => session.error(call, cause, remedy),
            }
        }
    }
    refuse_unset_carries(module, session);
}

/// `None` for empty assembly too, which later stages drop for every machine.
fn text_of(call: Value<'_>) -> Option<String> {
    let text = call.is(Opcode::Call).then(|| call.called_value().inline_asm_text())??;
    (!text.is_empty()).then(|| parse::clean(&text))
}

fn uses_carry(text: &str) -> bool {
    [".cc", "addc", "subc", "madc"].iter().any(|part| text.contains(part))
}

fn inline_carrying_helpers(module: Module<'_>) {
    let is_straight = |function: Function<'_>| function.blocks().nth(1).is_none();
    let is_one_step = |function: &Function<'_>| {
        is_straight(*function) && function.instructions().into_iter().filter_map(text_of).any(|text| uses_carry(&text))
    };
    let steps: Vec<_> = module.definitions().into_iter().filter(|it| !it.is_kernel() && is_one_step(it)).collect();
    let leading = callers_of(module, steps);
    let helpers: Set<_> = leading.iter().copied().filter(|&it| is_straight(it) && !it.is_kernel()).collect();
    let callers = module.definitions().into_iter().filter(|it| leading.contains(it) && !helpers.contains(it));
    if inline_helpers(module, callers.collect(), |helper| helpers.contains(&helper)) {
        module.run_llvm_passes("globaldce");
    }
}

fn carry_slot(function: Function<'_>) -> Value<'_> {
    let (builder, flag) = (Builder::before(function.after_allocas()), function.ty().context().int(1));
    let slot = builder.entry_alloca(flag, 1);
    builder.store(builder.call_builtin(NO_CARRY, flag, &[], &["willreturn", "memory"]), slot);
    slot
}

/// Through a phi it may only seem to be read, as in a loop whose first trip sets it.
fn refuse_unset_carries(module: Module<'_>, session: &mut Session<'_>) {
    if module.function(NO_CARRY).is_none() {
        return;
    }
    module.run_llvm_passes("function(sroa)");
    let unset = module.function(NO_CARRY).expect("a declaration");
    for call in unset.calls() {
        if let Some(slot) = call.uses().into_iter().find(|slot| !slot.user.is(Opcode::Phi)) {
            let message = "this PTX reads a carry that no earlier instruction of its function has set";
            session.error(
                slot.user,
                message,
                "put the whole chain in one function, or make its helpers `__forceinline__`",
            );
        }
        call.replace_with(call.ty().zero());
    }
    unset.erase_symbol();
}

/// Gives the call's uses to the outputs.
fn translate<'a>(
    builder: &'a Builder<'a>,
    call: Value<'a>,
    text: &'a str,
    carry: Option<Value<'a>>,
) -> Result<(), Obstacle> {
    let outputs = match call.ty() {
        ty if ty.is_void() => Vec::new(),
        ty if ty.is_aggregate() => ty.parts(),
        ty => vec![ty],
    };
    let mut registers = bind_operands(builder, call, &outputs)?;
    for statement in parse::statements(text)? {
        match statement {
            Statement::OpenScope => registers.scopes.push(Default::default()),
            Statement::CloseScope if registers.scopes.len() > 1 => _ = registers.scopes.pop(),
            Statement::CloseScope => {}
            Statement::Declare(ty, names) => {
                let ty =
                    signature::named_type(builder.context(), ty).ok_or_else(|| unreadable(&format!(".reg .{ty}")))?;
                names.into_iter().for_each(|name| registers.declare(name, ty.undef()));
            }
            Statement::Instruction(instruction) => execute_if_guarded(builder, &instruction, &mut registers, carry)?,
        }
    }
    match &registers.values[..outputs.len()] {
        [] => {}
        values if call.ty().is_aggregate() => call.replace_uses_with(builder.assemble(call.ty(), values)),
        values => call.replace_uses_with(values[0]),
    }
    Ok(())
}

/// The outputs are the first registers. An input whose constraint is a number shares the register of that output.
fn bind_operands<'a>(
    builder: &'a Builder<'a>,
    call: Value<'a>,
    outputs: &[Type<'a>],
) -> Result<Registers<'a>, Obstacle> {
    let constraints = call.called_value().inline_asm_constraints().unwrap_or_default();
    if constraints.contains('*') {
        return Err(Obstacle::of(
            "inline PTX cannot have an operand in memory",
            "pass its address, with the constraint `l`",
        ));
    }
    let mut registers = Registers::new(builder);
    outputs.iter().enumerate().for_each(|(number, ty)| registers.declare(format!("${number}"), ty.undef()));
    for (number, (constraint, input)) in
        (outputs.len()..).zip(constraints.split(',').skip(outputs.len()).zip(call.arguments()))
    {
        match constraint.parse::<usize>().ok().filter(|&output| output < outputs.len()) {
            Some(output) if input.ty() == outputs[output] => {
                registers.values[output] = input;
                registers.name(format!("${number}"), output);
            }
            Some(_) => {
                return Err(Obstacle::of("two tied operands of inline PTX differ in type", "give them the same one"));
            }
            None => registers.declare(format!("${number}"), input),
        }
    }
    Ok(registers)
}

fn execute_if_guarded<'a>(
    builder: &'a Builder<'a>,
    instruction: &Instruction<'a>,
    registers: &mut Registers<'a>,
    carry: Option<Value<'a>>,
) -> Result<(), Obstacle> {
    let Some(guard) = instruction.guard else { return execute(builder, instruction, registers, carry) };
    let condition = registers.read(guard, builder.context().int(1))?;
    let targets = instruction.operands.first().into_iter().flat_map(|it| it.split(['{', '}', ',', '|']));
    let targets: Vec<_> = targets.filter_map(|name| registers.find(name.trim()).ok()).collect();
    let current = |registers: &Registers<'a>| targets.iter().map(|&register| registers.values[register]).collect();
    let (before, mut outcome) = (current(registers), Ok(()));
    let guarded = || {
        outcome = execute(builder, instruction, registers, carry);
        current(registers)
    };
    let merged = builder.if_else(condition.value, guarded, || before);
    targets.iter().zip(merged).for_each(|(&register, value)| registers.values[register] = value);
    outcome
}

fn execute<'a>(
    builder: &'a Builder<'a>,
    &Instruction { name, ref operands, .. }: &Instruction<'a>,
    registers: &mut Registers<'a>,
    carry: Option<Value<'a>>,
) -> Result<(), Obstacle> {
    let (row, context) = (ptx::find(name)?, builder.context());
    let has = |word| name.split(['.', ':']).any(|own| own == word);
    let suffixes: Vec<_> = name.split('.').filter(|word| ptx::is_type(word)).collect();
    let type_of = |word: &str| {
        let named = |word| signature::named_type(context, word).expect("a type");
        match word {
            "T" if has("v2") || has("v4") => named(suffixes[0]).vector(if has("v2") { 2 } else { 4 }),
            "T" => named(suffixes[0]),
            "U" => named(suffixes[1]),
            "W" => context.int(2 * named(suffixes[0]).int_bits().expect("an integer")),
            "v" => context.void(),
            _ => named(word),
        }
    };
    let (result, parameters) = signature::split(row.1);
    let (targets, sources) = operands.split_at(usize::from(result != "v").min(operands.len()));
    let targets: Vec<_> = targets.iter().flat_map(|target| target.split('|')).map(str::trim).collect();
    let mut results: Vec<_> = result.split('|').map(type_of).collect();
    if sources.len() != parameters.clone().filter(|&word| word != "c").count() || targets.len() > results.len() {
        return Err(ptx::refusal(&format!("{name} {}", operands.join(", "))));
    }
    results.truncate(targets.len().max(1));

    let space = [("shared", Space::LOCAL), ("global", Space::GLOBAL)].into_iter().find(|(word, _)| has(word));
    let read = |(word, source): (&str, &&str)| match word {
        "*" => registers.address(source, space.map_or(Space::PRIVATE, |(_, space)| space)),
        _ => registers.read(source, type_of(word)),
    };
    let mut arguments = parameters.clone().zip(sources).map(|it| Ok(read(it)?.value)).collect::<Result<Vec<_>, _>>()?;
    arguments.extend(carry.filter(|_| parameters.last() == Some("c")));
    let ty = if results.len() == 1 { results[0] } else { context.structure(&results, false) };
    let value = Term { builder, value: Call::new(builder, name, &arguments, ty).build(row)? };
    let is_signed = suffixes.first().is_some_and(|suffix| suffix.starts_with('s'));
    for (&target, index) in targets.iter().zip(0..) {
        registers.write(target, if ty.is_aggregate() { value.member(index) } else { value }, is_signed)?;
    }
    Ok(())
}
