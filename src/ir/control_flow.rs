//! Building branches, and the shapes made of them: conditionals and loops in the middle of a block.

use inkwell::llvm_sys::core::*;

use super::{Block, Builder, Type, Value, builder::UNNAMED};

impl<'ir> Builder<'ir> {
    pub fn phi(&self, ty: Type<'ir>) -> Value<'ir> {
        Value::new(ffi!(LLVMBuildPhi(self.raw(), ty.raw(), UNNAMED)))
    }

    pub fn jump(&self, target: Block<'ir>) -> Value<'ir> {
        Value::new(ffi!(LLVMBuildBr(self.raw(), target.raw())))
    }

    pub fn branch(&self, condition: Value<'ir>, if_true: Block<'ir>, if_false: Block<'ir>) -> Value<'ir> {
        Value::new(ffi!(LLVMBuildCondBr(self.raw(), condition.raw(), if_true.raw(), if_false.raw())))
    }

    pub fn switch(&self, value: Value<'ir>, default: Block<'ir>, cases: &[(Value<'ir>, Block<'ir>)]) -> Value<'ir> {
        let switch = ffi!(LLVMBuildSwitch(self.raw(), value.raw(), default.raw(), cases.len() as u32));
        for (case, block) in cases {
            assert!(case.constant_words().is_some() && case.ty() == value.ty());
            ffi!(LLVMAddCase(switch, case.raw(), block.raw()));
        }
        Value::new(switch)
    }

    pub fn ret(&self, value: Option<Value<'ir>>) -> Value<'ir> {
        Value::new(match value {
            Some(value) => ffi!(LLVMBuildRet(self.raw(), value.raw())),
            None => ffi!(LLVMBuildRetVoid(self.raw())),
        })
    }

    pub fn unreachable(&self) -> Value<'ir> {
        Value::new(ffi!(LLVMBuildUnreachable(self.raw())))
    }

    /// Moves the allocas that follow the insertion point ahead of it. Split off the entry block, they would be dynamic.
    pub fn hoist_static_allocas(&self) {
        if let Some(point) = self.point().filter(|point| point.block() == self.function().entry()) {
            let rest = std::iter::successors(point.next(), |instruction| instruction.next());
            for slot in rest.filter(|instruction| instruction.is_static_alloca()) {
                self.insert(slot.detach());
            }
        }
    }

    /// Ends the current block at the insertion point, with no terminator, and leaves the builder at that end.
    /// Returns the block that goes on from there; [`resume`](Self::resume) moves to its start.
    ///
    /// Whichever side is shorter moves to a new block, so that many splits of one block take linear time.
    /// Handles to instructions stay valid, but the block that holds them may change.
    pub fn open_gap(&self, name: &str) -> Block<'ir> {
        let Some(point) = self.point() else {
            let next = self.block().next();
            return next.map_or_else(|| self.function().append_block(name), |next| next.insert_before(name));
        };
        self.hoist_static_allocas();
        let before = std::iter::successors(point.previous(), |instruction| instruction.previous());
        let after = std::iter::successors(point.next(), |instruction| instruction.next());
        let shorter_side = before.zip(after.clone()).count();
        // Moving the tail keeps the block's name at the top, which is worth a few steps.
        let tail_is_longer = after.clone().nth(shorter_side + 32).is_some();
        let head = if tail_is_longer && !point.block().is_address_taken() {
            Block::split_off_head(point, name)
        } else {
            let head = point.block();
            Block::split_off_tail(point, name);
            head
        };
        head.terminator().erase();
        self.move_to_end(head);
        point.block()
    }

    /// Moves to the start of the block that [`open_gap`](Self::open_gap) returned.
    pub fn resume(&self, rest: Block<'ir>) {
        match rest.first() {
            Some(first) => self.move_before(first),
            None => self.move_to_end(rest),
        }
    }

    /// Runs `then` only if `condition` holds.
    pub fn if_then(&self, condition: Value<'ir>, then: impl FnOnce()) {
        let rest = self.open_gap("if.end");
        let arm = rest.insert_before("if.then");
        self.branch(condition, arm, rest);
        self.move_to_end(arm);
        then();
        self.jump(rest);
        self.resume(rest);
    }

    /// Runs one of two arms, and merges the values that they give.
    pub fn if_else(
        &self,
        condition: Value<'ir>,
        then: impl FnOnce() -> Vec<Value<'ir>>,
        otherwise: impl FnOnce() -> Vec<Value<'ir>>,
    ) -> Vec<Value<'ir>> {
        let rest = self.open_gap("if.end");
        let (then_block, else_block) = (rest.insert_before("if.then"), rest.insert_before("if.else"));
        self.branch(condition, then_block, else_block);
        self.move_to_end(then_block);
        let (then_values, then_end) = (then(), self.jump(rest).block());
        self.move_to_end(else_block);
        let (else_values, else_end) = (otherwise(), self.jump(rest).block());
        self.resume(rest);
        let merge = |(then_value, else_value): (Value<'ir>, Value<'ir>)| {
            let phi = self.phi(then_value.ty());
            phi.add_incoming(then_value, then_end);
            phi.add_incoming(else_value, else_end);
            phi
        };
        then_values.into_iter().zip(else_values).map(merge).collect()
    }

    /// A loop that runs at least once. `body` gets the state, and gives the next state and whether to stop.
    /// Returns the last state that `body` gave.
    pub fn repeat_until(
        &self,
        initial: &[Value<'ir>],
        body: impl FnOnce(&[Value<'ir>]) -> (Vec<Value<'ir>>, Value<'ir>),
    ) -> Vec<Value<'ir>> {
        let rest = self.open_gap("loop.end");
        let header = rest.insert_before("loop");
        let preheader = self.jump(header).block();
        self.move_to_end(header);
        let state: Vec<_> = initial.iter().map(|value| self.phi(value.ty())).collect();
        let (next, done) = body(&state);
        let latch = self.branch(done, rest, header).block();
        for ((phi, &first), &later) in state.iter().zip(initial).zip(&next) {
            phi.add_incoming(first, preheader);
            phi.add_incoming(later, latch);
        }
        self.resume(rest);
        next
    }

    /// Runs `body` for each index from 0 to `count`, which is unsigned and may be 0.
    pub fn for_each_index(&self, count: Value<'ir>, body: impl FnOnce(Value<'ir>)) {
        self.if_then(self.is_not_zero(count), || {
            self.repeat_until(&[count.ty().zero()], |state| {
                body(state[0]);
                let next = self.add(state[0], count.ty().constant(1));
                (vec![next], self.compare(super::IntPredicate::Eq, next, count))
            });
        });
    }
}
