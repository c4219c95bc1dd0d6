//! OpenCL's `printf` takes its format, and what `%s` prints, from constant memory, and knows fewer conversions than C's.
//! Each such literal gets a copy there.

use crate::{
    analysis::literals::{bytes_of, possible_values},
    ir::{Builder, Function, IntPredicate, Map, Module, Space, Value},
    rebuild::variables::add_text,
    session::Session,
    target::builtins::is_printf,
};

pub fn move_to_constant_memory(module: Module<'_>, session: &mut Session<'_>) {
    let takes_format =
        |function: &Function<'_>| function.signature().parameters().first().is_some_and(|it| it.is_pointer());
    let mut copies = Copies::default();
    for printer in module.declarations().into_iter().filter(|it| is_printf(&it.name()) && takes_format(it)) {
        for call in printer.calls() {
            if let Err((message, help)) = copies.redirect(call) {
                session.error(call, message, help);
                call.set_operand(0, module.context().pointer(Space::CONSTANT).poison());
            }
        }
        if !is_in_constant_memory(printer.parameter(0)) {
            take_constant_format(printer);
        }
    }
}

fn is_in_constant_memory(pointer: Value<'_>) -> bool {
    pointer.ty().space() == Some(Space::CONSTANT)
}

fn take_constant_format(old: Function<'_>) {
    let (module, calls) = (old.module(), old.calls());
    let signature = old.signature().result().function_with(&[module.context().pointer(Space::CONSTANT)], true);
    old.named("");
    let new = module.builtin("printf", signature, &[]);
    for call in calls {
        call.set_callee(signature, *new);
        call.set_convention(new.convention());
        call.refit_attributes();
    }
    if !old.is_used() {
        old.erase_symbol();
    }
}

type Problem = (String, &'static str);

/// By their text.
#[derive(Default)]
struct Copies<'ir>(Map<Vec<u8>, Value<'ir>>);

impl<'ir> Copies<'ir> {
    fn redirect(&mut self, call: Value<'ir>) -> Result<(), Problem> {
        let is_elsewhere = |pointer: Value<'ir>| pointer.ty().is_pointer() && !is_in_constant_memory(pointer);
        if !call.arguments().into_iter().any(is_elsewhere) {
            return Ok(());
        }
        let Some(formats) = literals(call.operand(0)) else {
            let problem = ("the format of `printf` is not a string literal".to_owned(), "pass a literal");
            return if is_elsewhere(call.operand(0)) { Err(problem) } else { Ok(()) };
        };
        let (mut translated, mut strings) = (Vec::new(), Vec::new());
        for (literal, text) in formats {
            let format = Format::translate(&text, is_elsewhere(call.operand(0)))?;
            translated.push((literal, format.text));
            strings.extend(format.strings);
        }
        for index in strings.into_iter().filter(|&index| index < call.argument_count()) {
            if is_elsewhere(call.operand(index)) {
                let problem = || ("`%s` can only print a string literal".to_owned(), "print other text with `%c`");
                self.choose(call, index, literals(call.operand(index)).ok_or_else(problem)?);
            }
        }
        if is_elsewhere(call.operand(0)) {
            self.choose(call, 0, translated);
        }
        Ok(())
    }

    /// Replaces an argument with the copy of whichever literal it points to.
    fn choose(&mut self, call: Value<'ir>, index: usize, literals: Vec<(Value<'ir>, Vec<u8>)>) {
        let (builder, old) = (Builder::before(call), call.operand(index));
        let mut chosen = None;
        for (literal, text) in literals {
            let add = |text: &Vec<u8>| *add_text(call.module(), "printed", text, Space::CONSTANT);
            let copy = *self.0.entry(text).or_insert_with_key(add);
            let is_it = || builder.compare(IntPredicate::Eq, old, literal.constant_space_cast(old.ty()));
            chosen = Some(chosen.map_or(copy, |other| builder.select(is_it(), copy, other)));
        }
        chosen.inspect(|&chosen| call.set_operand(index, chosen));
    }
}

/// The literals that a pointer may name, each with its text. `None` if it may name something else.
fn literals(pointer: Value<'_>) -> Option<Vec<(Value<'_>, Vec<u8>)>> {
    let with_text = |value: Value<'_>| {
        let mut bytes = value.as_global().filter(|literal| literal.is_read_only())?.initializer()?;
        // A literal's bytes may be wrapped in a struct.
        if bytes.ty().member_count() == 1 && bytes.ty().member(0).is_aggregate() {
            bytes = bytes.constant_member(0)?;
        }
        Some(bytes_of(bytes)?.into_iter().take_while(|&byte| byte != 0).collect())
    };
    let values = possible_values(pointer).filter(|values| !values.is_empty())?;
    values.into_iter().map(|value| Some((value, with_text(value)?))).collect()
}

#[derive(Default)]
struct Format {
    text: Vec<u8>,
    /// The arguments of the call that `%s` prints.
    strings: Vec<usize>,
}

impl Format {
    /// With `is_from_c`, what OpenCL lacks is an error.
    fn translate(mut rest: &[u8], is_from_c: bool) -> Result<Self, Problem> {
        const CONVERSIONS: &[u8] = b"diouxXfFeEgGaAcspn%";
        let (mut format, mut argument) = (Self::default(), 0);
        while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
            format.text.extend(&rest[..=start]);
            rest = &rest[start + 1..];
            let Some(end) = rest.iter().position(|byte| CONVERSIONS.contains(byte)) else { break };
            let (details, conversion) = (String::from_utf8_lossy(&rest[..end]), rest[end]);
            if is_from_c && (conversion == b'n' || details.contains(['*', '$', 'L'])) {
                let message = format!("the device's `printf` has no `%{details}{}`", char::from(conversion));
                return Err((message, "write widths into the format, and print only numbers and literals"));
            }
            // OpenCL's one name for 64 bits is `l`, which a float has only in a vector.
            let layout = details.trim_end_matches(['l', 'z', 't', 'j']);
            let is_long = layout.len() < details.len() && (b"diouxX".contains(&conversion) || layout.contains('v'));
            format.text.extend(layout.bytes().chain(is_long.then_some(b'l')).chain([conversion]));
            argument += usize::from(conversion != b'%');
            format.strings.extend((conversion == b's').then_some(argument));
            rest = &rest[end + 1..];
        }
        format.text.extend(rest);
        Ok(format)
    }
}
