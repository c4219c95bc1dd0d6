//! Turns recursion into a loop over an explicit stack in private memory.
//!
//! OpenCL forbids recursion. Intel's CPU runtime crashes on all but the simplest, and IGC gives it a fixed stack that
//! it does not check. Yet `sort_unstable` recurses, and so does any walk over a tree.
//!
//! Each function of a recursive group becomes a *step*, which runs up to its next call within the group, or to its
//! return, and says which state comes next: the entry of a function, or the point after a call. One loop runs the
//! steps and moves the top of the stack. If that overflows, the work-item stops, as in a panic.

mod frame;
mod step;

use self::frame::Frame;
use crate::{
    analysis::{call_graph::recursive_groups, notes::Note, places::places_of},
    dialect,
    ir::{
        Builder, CallingConvention, Function, IntPredicate, Linkage, Map, Module, Opcode, Slot, Space, Type, TypeKind,
        Value,
    },
    rebuild::signature::wrap_called_kernels,
    session::Session,
    target::{
        mangling::COPY_SEPARATOR,
        stops::{PROVED_DEPTH, STACK_OVERFLOW},
    },
};

/// Unless the options say otherwise, a stack has this many bytes, or more to hold `LEAST_DEPTH` of its largest frame.
const LEAST_BYTES: u64 = 16 * 1024;
const LEAST_DEPTH: u64 = 32;
/// Inlining would give each call a copy of the whole group, which gains little. Past this size it stays a call.
const MOST_COPIED: usize = 500;
/// The state after the outermost call has returned.
const DONE: i32 = -1;

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    // For an OpenCL module on a GPU, recursion is up to IGC.
    if !(Note::HostCode.is_in(module) || Note::Warps.is_in(module) || session.options.portable)
        || recursive_groups(module).is_empty()
    {
        return;
    }
    wrap_called_kernels(module, |_| true);
    module.run_llvm_passes("function(sroa,tailcallelim)");
    for group in recursive_groups(module) {
        if group.iter().all(|&function| fits_in_frames(function)) {
            eliminate_group(&group, session);
        }
    }
}

/// What does not fit is left for `xe-check`.
fn fits_in_frames(function: Function<'_>) -> bool {
    let is_storable = |value: Value<'_>| !matches!(value.ty().kind(), TypeKind::TargetExtension | TypeKind::Other);
    let is_plain = |instruction: Value<'_>| match instruction.opcode() {
        Some(Opcode::Alloca) => instruction.is_static_alloca(),
        Some(Opcode::Invoke | Opcode::IndirectBr) => false,
        _ => is_storable(instruction),
    };
    !function.signature().is_variadic()
        && function.parameters().into_iter().all(is_storable)
        && function.instructions().into_iter().all(is_plain)
}

/// A function of the group. Its entry is the state with its index.
struct Member<'ir> {
    step: Function<'ir>,
    frame_bytes: u64,
    /// The states after its calls.
    resumes: std::ops::Range<u32>,
}

fn eliminate_group<'ir>(group: &[Function<'ir>], session: &mut Session<'_>) {
    let size: usize = group.iter().map(|function| function.instruction_count()).sum();
    let frames: Map<_, _> =
        group.iter().zip(0..).map(|(&function, entry)| (function, Frame::of(function, entry))).collect();
    let (mut members, mut alignment, mut next_state) = (Vec::new(), 1, group.len() as u32);
    for &function in group {
        let (step, extent, calls) = step::build(function, &frames, next_state);
        alignment = alignment.max(extent.alignment);
        members.push(Member { step, frame_bytes: extent.bytes, resumes: next_state..next_state + calls });
        next_state += calls;
    }
    members.iter_mut().for_each(|member| member.frame_bytes = member.frame_bytes.next_multiple_of(alignment));

    let largest = members.iter().map(|member| member.frame_bytes).max().unwrap_or(1);
    let allowed = session.options.recursion_stack.map_or(LEAST_BYTES.max(LEAST_DEPTH * largest), u64::from);
    let depth = group[0].string_attribute(Slot::Function, PROVED_DEPTH).and_then(|depth| depth.parse::<u64>().ok());
    let needed = depth.map(|depth| depth.saturating_mul(largest)).filter(|&needed| needed <= allowed);
    let capacity = needed.unwrap_or(allowed);
    let driver = build_driver(group[0], &members, capacity);
    // A caller writes the arguments above the top, before the driver looks whether there is room.
    let spare = group.iter().map(|function| frames[function].head.bytes).max().unwrap_or(0);
    for &function in group {
        function.remove_attributes(Slot::Function, &[PROVED_DEPTH]);
        function.drop_dead_constant_users();
        if function.is_used() || function.linkage() != Linkage::Internal {
            build_entry(function, &frames[&function], driver, (capacity + spare, alignment));
            if Note::Optimised.is_in(function.module()) && size * function.calls().len().saturating_sub(1) > MOST_COPIED
            {
                function.add_attribute(Slot::Function, "noinline");
            }
        } else {
            function.erase_symbol();
        }
    }
    if needed.is_none() {
        warn_of_limit(members[0].step, capacity, capacity / largest, session);
    }
}

fn warn_of_limit(step: Function<'_>, capacity: u64, depth: u64, session: &mut Session<'_>) {
    let name = places_of(*step).remove(0).symbol;
    if dialect::recursion_depth(&name).is_none_or(|deepest| depth < deepest) {
        session.warning(
            *step,
            format!("recursion: `{name}` has stack for {depth} nested calls; a work-item that overflows it stops"),
            format!("the stack takes {capacity} bytes of private memory; `--recursion-stack BYTES` sets another size"),
        );
    }
}

/// `void (ptr stack, i32 state)`, which runs steps until the outermost frame returns.
fn build_driver<'ir>(first: Function<'ir>, members: &[Member<'ir>], capacity: u64) -> Function<'ir> {
    let (module, context) = (first.module(), first.module().context());
    let signature = context.void().function(&[context.pointer(Space::PRIVATE), context.int(32)]);
    let driver = add_helper(first, "driver", signature);
    let overflow = module.builtin(STACK_OVERFLOW, context.void().function(&[]), &["noreturn"]);
    let builder = Builder::at_end(driver.append_block("entry"));
    let is_call = |state| builder.compare(IntPredicate::Ult, state, builder.int(32, members.len() as u64));

    builder.repeat_until(&[driver.parameter(1), builder.int(64, 0)], |carried| {
        let (state, top) = (carried[0], carried[1]);
        let merge = builder.open_gap("stepped");
        let arms: Vec<_> = members.iter().map(|_| merge.insert_before("step")).collect();
        let cases = members.iter().zip(0..).zip(&arms).skip(1).flat_map(|((member, entry), &arm)| {
            member.resumes.clone().chain([entry]).map(move |state| (context.int(32).constant(state), arm))
        });
        builder.switch(state, arms[0], &cases.collect::<Vec<_>>());
        builder.move_to_end(merge);
        let merged = vec![builder.phi(state.ty()), builder.phi(top.ty())];
        for (member, arm) in members.iter().zip(arms) {
            builder.move_to_end(arm);
            let size = builder.int(64, member.frame_bytes);
            let start = builder.select(is_call(state), top, builder.sub(top, size));
            let end = builder.add(start, size);
            builder.if_then(builder.compare(IntPredicate::Ugt, end, builder.int(64, capacity)), || {
                builder.call(overflow, &[]);
            });
            let [frame, above] = [start, end].map(|offset| builder.byte_offset(driver.parameter(0), offset));
            let next = builder.call(member.step, &[frame, above, state]);
            merged[0].add_incoming(next, builder.block());
            merged[1].add_incoming(builder.select(is_call(next), end, start), builder.block());
            builder.jump(merge);
        }
        builder.move_to_end(merge);
        let is_done = builder.compare(IntPredicate::Eq, merged[0], builder.int(32, DONE));
        (merged, is_done)
    });
    builder.ret(None);
    driver
}

/// Gives `function`, whose body is now a step, one that makes a stack of this size and alignment and calls itself there.
fn build_entry<'ir>(function: Function<'ir>, frame: &Frame, driver: Function<'ir>, (bytes, alignment): (u64, u64)) {
    let builder = Builder::at_end(function.append_block("entry"));
    let placeholder = builder.unreachable();
    builder.move_before(placeholder);
    let stack = builder.entry_alloca(builder.context().int(8).array(bytes), alignment).named("stack");
    frame.push(&builder, stack, &function.parameters(), builder.int(32, DONE));
    builder.call(driver, &[stack, builder.int(32, frame.entry)]);
    builder.ret(frame.load_result(&builder, stack, function.signature().result()));
    placeholder.erase();
}

/// A new internal function that messages call by the name of `model`.
fn add_helper<'ir>(model: Function<'ir>, role: &str, signature: Type<'ir>) -> Function<'ir> {
    let helper = model.module().add_function(&format!("{}{COPY_SEPARATOR}{role}", model.name()), signature);
    helper.set_convention(CallingConvention::SPIR_FUNC);
    helper.make_internal();
    if model.has_attribute(Slot::Function, "convergent") {
        helper.add_attribute(Slot::Function, "convergent");
    }
    helper
}
