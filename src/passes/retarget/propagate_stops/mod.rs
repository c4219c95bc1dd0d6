//! Makes a work-item that stops return from its kernel, through all the calls that it is in.
//!
//! A function that may stop gets a last parameter, the address of a record in the kernel's private memory. It stops
//! by filling that in and returning, and each caller looks at the record after the call and does the same. The
//! kernel copies the record to the status buffer, if there is one.

mod missed_barriers;

use crate::{
    analysis::{collectives::Waiting, kernel_arguments::STATUS_ATTRIBUTE},
    ir::{Block, Builder, Function, Linkage, Map, Module, Opcode, Ordering, Set, Slot, Space, Value},
    rebuild::signature::{
        add_kernel_parameter, call_in_place_of, same_positions, with_pointer_parameter, wrap_called_kernels,
    },
    session::Session,
    target::{
        mangling::COPY_SEPARATOR,
        stops::{MARKER, STOPPABLE},
    },
};

pub fn run<'ir>(module: Module<'ir>, session: &mut Session<'_>) {
    let wants_status = session.options.panic_status;
    let marker = module.function(MARKER);
    let stopping = stopping_functions(marker);
    wrap_called_kernels(module, |kernel| stopping.contains(&kernel) || (wants_status && status_of(kernel).is_none()));
    if wants_status {
        module.kernels().into_iter().filter(|&kernel| status_of(kernel).is_none()).for_each(add_status_parameter);
    }
    let Some(marker) = marker else { return };

    let stopping = stopping_functions(Some(marker));
    let may_stop = |call: Value<'ir>| call.callee().is_some_and(|callee| stopping.contains(&callee));
    let mut functions = module.definitions();
    functions.retain(|function| stopping.contains(function));
    let waiting = Waiting::new(module);
    functions.iter().for_each(|&function| missed_barriers::warn(function, &waiting, may_stop, session));

    let with_record = |&old: &Function<'ir>| (!old.is_kernel()).then(|| (old, add_record_parameter(old)));
    let successors: Map<_, _> = functions.iter().filter_map(with_record).collect();
    for function in &functions {
        let function = successors.get(function).unwrap_or(function);
        drop_promises(**function);
        let mut calls = function.instructions();
        calls.retain(|&call| may_stop(call) && call.is(Opcode::Call));
        let exit = Exit::new(*function, &calls, marker);
        // From the end, so that each split of a long block moves little.
        calls.into_iter().rev().for_each(|call| exit.leave_at(call, &successors));
    }
    for old in functions.into_iter().filter(|old| successors.contains_key(old)) {
        old.drop_dead_constant_users();
        if old.linkage() == Linkage::Internal && !old.is_used() {
            old.erase_symbol();
        } else {
            keep_as_entry_point(old, successors[&old]);
        }
    }
    marker.erase_symbol();
}

/// The marker, and the functions that lead to it through direct calls.
fn stopping_functions(marker: Option<Function<'_>>) -> Set<Function<'_>> {
    let mut pending: Vec<_> = marker.into_iter().collect();
    let mut stopping: Set<_> = marker.into_iter().collect();
    while let Some(function) = pending.pop() {
        pending.extend(function.calls().into_iter().map(Value::function).filter(|&caller| stopping.insert(caller)));
    }
    stopping
}

fn status_of(kernel: Function<'_>) -> Option<Value<'_>> {
    let last = kernel.parameters().len().checked_sub(1)?;
    kernel.has_attribute(Slot::Parameter(last), STATUS_ATTRIBUTE).then(|| kernel.parameter(last))
}

fn add_status_parameter(kernel: Function<'_>) {
    add_kernel_parameter(kernel, Space::GLOBAL, "panic_status", STATUS_ATTRIBUTE);
}

fn add_record_parameter(old: Function<'_>) -> Function<'_> {
    let new = with_pointer_parameter(old, Space::PRIVATE, "stop");
    new.make_internal();
    new
}

/// Takes a function or a call that now writes the record, and may return early with no real result.
fn drop_promises(holder: Value<'_>) {
    holder.remove_attributes(Slot::Function, &["noreturn", "willreturn", "memory", "speculatable"]);
    let of_results = ["noundef", "range", "nonnull", "dereferenceable", "dereferenceable_or_null", "nofpclass"];
    holder.remove_attributes(Slot::Return, &of_results);
    for index in 0..holder.attributed_parameters() {
        holder.remove_attributes(Slot::Parameter(index), &["returned", "initializes"]);
    }
}

/// Two words: the site's index plus one, or 0 while the work-item runs; and the line.
#[derive(Clone, Copy)]
struct Record<'ir>(Value<'ir>);

impl<'ir> Record<'ir> {
    fn allocate(builder: &Builder<'ir>) -> Self {
        let record = builder.entry_alloca(builder.context().int(32).array(2), 4).named("stop");
        builder.store(builder.int(32, 0), record);
        Self(record)
    }

    fn line_address(self, builder: &Builder<'ir>) -> Value<'ir> {
        builder.byte_offset(self.0, builder.int(64, 4))
    }

    fn site_plus_one(self, builder: &Builder<'ir>) -> Value<'ir> {
        builder.load(builder.context().int(32), self.0)
    }
}

/// The way out of one function for a work-item that has stopped.
struct Exit<'ir> {
    block: Block<'ir>,
    /// `None` in a kernel where nothing would read it.
    record: Option<Record<'ir>>,
    marker: Function<'ir>,
}

impl<'ir> Exit<'ir> {
    fn new(function: Function<'ir>, calls: &[Value<'ir>], marker: Function<'ir>) -> Self {
        let status = status_of(function);
        let record = if function.is_kernel() {
            let is_read = status.is_some() || calls.iter().any(|call| call.callee() != Some(marker));
            is_read.then(|| Record::allocate(&Builder::before(function.after_allocas())))
        } else {
            function.parameters().pop().map(Record)
        };
        let block = function.append_block("stopped");
        let builder = Builder::at_end(block);
        if let Some((status, record)) = status.zip(record) {
            report_first(&builder, status, record);
        }
        let result = function.signature().result();
        builder.ret((!result.is_void()).then(|| result.zero()));
        Self { block, record, marker }
    }

    fn leave_at(&self, call: Value<'ir>, successors: &Map<Function<'ir>, Function<'ir>>) {
        let (builder, callee) = (Builder::before(call), call.callee().expect("a direct call"));
        if callee == self.marker {
            if let Some(record) = self.record {
                builder.store(builder.add(call.operand(0), builder.int(32, 1)), record.0);
                builder.store(call.operand(1), record.line_address(&builder));
            }
            builder.jump(self.block);
            let rest: Vec<_> = std::iter::successors(Some(call), |instruction| instruction.next()).collect();
            return Value::erase_all(&rest);
        }

        let record = self.record.expect("a record for the callee");
        let (fixed, mut arguments) = (callee.parameters().len(), call.arguments());
        let mut origins = same_positions(arguments.len());
        arguments.insert(fixed, record.0);
        origins.insert(fixed, None);
        let new = call_in_place_of(&builder, call, successors[&callee], &arguments, &origins);
        drop_promises(new);
        new.drop_metadata("range");
        let stopped = builder.is_not_zero(record.site_plus_one(&builder));
        let rest = builder.open_gap("running");
        builder.branch(stopped, self.block, rest);
        call.replace_with(new);
    }
}

/// The buffer holds three words: whether a work-item stopped, and the line and the site of the first that did.
fn report_first<'ir>(builder: &Builder<'ir>, status: Value<'ir>, record: Record<'ir>) {
    let claim = builder.cmpxchg(status, builder.int(32, 0), builder.int(32, 1), [Ordering::Relaxed; 2]);
    builder.if_then(builder.extract(claim, 1), || {
        let line = builder.load(builder.context().int(32), record.line_address(builder));
        let site = builder.sub(record.site_plus_one(builder), builder.int(32, 1));
        builder.store(line, builder.byte_offset(status, builder.int(64, 4)));
        builder.store(site, builder.byte_offset(status, builder.int(64, 8)));
    });
}

/// Other modules know `old` by its name and signature, so it stays, as a call of `new`.
fn keep_as_entry_point<'ir>(old: Function<'ir>, new: Function<'ir>) {
    old.take_name(*new);
    new.named(&format!("{}{COPY_SEPARATOR}{STOPPABLE}", old.name()));
    drop_promises(*old);
    let builder = Builder::at_end(old.append_block("entry"));
    let placeholder = builder.unreachable();
    builder.move_before(placeholder);
    let arguments = [old.parameters(), vec![Record::allocate(&builder).0]].concat();
    let call = builder.call(new, &arguments);
    call.copy_attributes(*new, &same_positions(arguments.len()));
    builder.ret((!call.ty().is_void()).then_some(call));
    placeholder.erase();
}
