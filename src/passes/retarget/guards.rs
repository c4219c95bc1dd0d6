//! Has one work-item initialise a C++ function's static, while the others wait for it.
//!
//! The library's `__cxa_guard_acquire` waits inside the call. Lanes run in lockstep, so the lane that won would then
//! wait for those that lost. The initialiser has to be inside the loop that waits:
//!
//! ```text
//! if (acquire(guard)) {        do {
//!     initialise();                if (claim(guard)) { initialise(); mark_done(guard); way = 1; }
//!     release(guard);    =>        else if (is_done(guard)) way = 2;
//! }                            } while (way == 0);
//! ```
//!
//! `way` is volatile, so that no optimiser moves the initialiser out again. Stops are plain branches by now, and one
//! that leaves the initialiser gives up its claim.

use crate::{
    analysis::control_flow::{Predecessors, reached},
    dialect::cpp::{GUARD_ACQUIRE, GUARD_RELEASE, LOCAL_GUARD},
    ir::{Block, Builder, IntPredicate, Module, Opcode, Ordering, Set, Value},
    rebuild::slots::{distant_uses, pass_through_memory},
    session::Session,
};

/// The guard's first word. Code outside the call tests its low byte.
const FREE: u32 = 0;
const DONE: u32 = 1;
const CLAIMED: u32 = 0x100;

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let acquires =
        module.function(GUARD_ACQUIRE).filter(|it| it.is_declaration()).map(|it| it.calls()).unwrap_or_default();
    let guarded: Set<_> = acquires.iter().map(|call| call.operand(0).without_pointer_casts()).collect();
    for guard in module.globals().into_iter().filter(|it| it.name().starts_with(LOCAL_GUARD) && !guarded.contains(it)) {
        if guard.value_type().int_bits() != Some(64) {
            let message = "work-items race to initialise this static";
            session.warning(*guard, message, "compile without `-fno-threadsafe-statics`, or make it `constexpr`");
        }
    }
    // An initialiser may hold another.
    for acquire in acquires {
        Initialiser::after(acquire).inspect(Initialiser::run_once);
    }
}

struct Initialiser<'ir> {
    acquire: Value<'ir>,
    first: Block<'ir>,
    /// Where a work-item goes that finds the work done.
    skipped: Block<'ir>,
    /// In layout order.
    blocks: Vec<Block<'ir>>,
    /// Each is followed only by a jump out of `blocks`.
    releases: Vec<Value<'ir>>,
}

impl<'ir> Initialiser<'ir> {
    /// `None` if the code has another shape than compilers give it. The call is then refused as undefined.
    fn after(acquire: Value<'ir>) -> Option<Self> {
        let (test, branch) = (acquire.next()?, acquire.block().terminator());
        let is_test = test.is(Opcode::ICmp) && test.operand(0) == acquire && test.operand(1).is_zero();
        (is_test && test.next() == Some(branch) && acquire.has_uses(1) && test.has_uses(1)).then_some(())?;
        let (first, skipped) = match (test.int_predicate(), &branch.successors()[..]) {
            (IntPredicate::Ne, &[won, lost]) | (IntPredicate::Eq, &[lost, won]) => (won, lost),
            _ => return None,
        };
        let releases_it = |call: &Value<'ir>| {
            call.callee().is_some_and(|callee| callee.name() == GUARD_RELEASE) && call.operand(0) == acquire.operand(0)
        };
        let release_in = |block: Block<'ir>| block.instructions().find(releases_it);
        let ahead = reached([first], |block| release_in(block).is_none());
        let function = acquire.function();
        let releases: Vec<_> = function.blocks().filter(|it| ahead.contains(it)).filter_map(release_in).collect();
        let predecessors = Predecessors::new(function);
        let is_before_release = |block| ahead.contains(&block) && release_in(block).is_none();
        let inside = predecessors.leading_to(releases.iter().map(|it| it.block()), is_before_release);
        let is_entered_once = |&block: &Block<'ir>| {
            predecessors.of(block).iter().all(|&from| match from == acquire.block() {
                true => block == first,
                false => inside.contains(&from) && release_in(from).is_none(),
            })
        };
        (inside.contains(&first) && !inside.contains(&acquire.block()) && inside.iter().all(is_entered_once))
            .then_some(())?;

        releases
            .iter()
            .for_each(|release| _ = Block::split_off_tail(release.next().expect("a terminator"), "initialised"));
        let blocks = function.blocks().filter(|block| inside.contains(block)).collect();
        Some(Self { acquire, first, skipped, blocks, releases })
    }

    fn run_once(&self) {
        let (guard, builder) = (self.acquire.operand(0), Builder::before(self.acquire));
        let word = builder.context().int(32);
        let way = builder.entry_alloca(word, 4).named("way");
        builder.store(word.zero(), way).volatile(true);
        let attempt = Block::split_off_tail(self.acquire, "guard.attempt");
        let latch = self.skipped.insert_before("guard.latch");
        let lost = latch.insert_before("guard.lost");

        let mut ways = Vec::new();
        // Gives a block that goes to `to` by way of the latch, in place of the edge from `from`.
        let mut detour = |from: Block<'ir>, to: Block<'ir>, state: Option<u32>| {
            let (leave, arrive) = (latch.insert_before("guard.leave"), to.insert_before("guard.left"));
            ways.push((word.constant(ways.len() as u64 + 1), arrive));
            builder.move_to_end(leave);
            state.inspect(|&it| _ = builder.store(word.constant(it), guard).aligned(4).ordered(Ordering::Release));
            builder.store(word.constant(ways.len() as u64), way).volatile(true);
            builder.jump(latch);
            builder.move_to_end(arrive);
            builder.jump(to);
            for phi in to.phis() {
                let index = phi.incoming().iter().position(|&(_, block)| block == from);
                phi.set_incoming_block(index.expect("an entry for each edge"), arrive);
            }
            leave
        };
        let inside: Set<_> = self.blocks.iter().copied().collect();
        for &block in &self.blocks {
            let state = if self.releases.iter().any(|release| release.block() == block) { DONE } else { FREE };
            for (index, to) in block.successors().into_iter().enumerate().filter(|(_, to)| !inside.contains(to)) {
                block.terminator().set_successor(index, detour(block, to, Some(state)));
            }
        }
        let skip = detour(attempt, self.skipped, None);

        Value::erase_all(&attempt.instructions().chain(self.releases.iter().copied()).collect::<Vec<_>>());
        builder.move_to_end(attempt);
        let claim = builder.cmpxchg(guard, word.constant(FREE), word.constant(CLAIMED), [Ordering::Acquire; 2]);
        builder.branch(builder.extract(claim, 1), self.first, lost);
        builder.move_to_end(lost);
        builder.branch(builder.compare(IntPredicate::Eq, builder.extract(claim, 0), word.constant(DONE)), skip, latch);
        builder.move_to_end(latch);
        builder.switch(builder.load(word, way).volatile(true), attempt, &ways);

        let values: Vec<_> = self.blocks.iter().flat_map(|block| block.instructions()).collect();
        for value in values.into_iter().filter(|&it| distant_uses(it).iter().any(|(_, at)| !inside.contains(at))) {
            pass_through_memory(value, builder.entry_alloca(value.ty(), value.module().alignment_of(value.ty())));
        }
    }
}
