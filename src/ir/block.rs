//! Basic blocks.

use inkwell::llvm_sys::{core::*, prelude::*};

use super::{Builder, Function, Opcode, Value, c_string, shim::*};

handle! {
    /// A basic block.
    Block(LLVMBasicBlockRef)
}

impl<'ir> Block<'ir> {
    pub fn parent(self) -> Option<Function<'ir>> {
        Value::maybe(ffi!(LLVMGetBasicBlockParent(self.0)))?.as_function()
    }

    pub fn function(self) -> Function<'ir> {
        self.parent().expect("a block in a function")
    }

    pub fn next(self) -> Option<Self> {
        Self::maybe(ffi!(LLVMGetNextBasicBlock(self.0)))
    }

    pub fn first(self) -> Option<Value<'ir>> {
        Value::maybe(ffi!(LLVMGetFirstInstruction(self.0)))
    }

    /// The instructions in order. The one just yielded may be erased.
    pub fn instructions(self) -> impl Iterator<Item = Value<'ir>> {
        std::iter::successors(self.first(), |instruction| Value::maybe(ffi!(LLVMGetNextInstruction(instruction.raw()))))
    }

    pub fn phis(self) -> Vec<Value<'ir>> {
        self.instructions().take_while(|instruction| instruction.is(Opcode::Phi)).collect()
    }

    /// The first instruction that others may be inserted before.
    pub fn first_insertion_point(self) -> Value<'ir> {
        let leads = |instruction: &Value| matches!(instruction.opcode(), Some(Opcode::Phi | Opcode::LandingPad));
        self.instructions().find(|instruction| !leads(instruction)).expect("a block with a terminator")
    }

    #[track_caller]
    pub fn terminator(self) -> Value<'ir> {
        Value::new(ffi!(LLVMGetBasicBlockTerminator(self.0)))
    }

    pub fn successors(self) -> Vec<Self> {
        self.terminator().successors()
    }

    /// Whether a `blockaddress` names this block.
    pub fn is_address_taken(self) -> bool {
        Value::new(ffi!(LLVMBasicBlockAsValue(self.0))).uses().iter().any(|slot| slot.user.is_constant())
    }

    /// A new, empty block just before this one.
    pub fn insert_before(self, name: &str) -> Self {
        let context = self.function().ty().context();
        Self::new(ffi!(LLVMInsertBasicBlockInContext(context.raw(), self.0, c_string(name).as_ptr())))
    }

    /// Changes the block's place in the layout of its function.
    pub fn move_after(self, other: Self) {
        assert!(self.parent() == other.parent());
        ffi!(LLVMMoveBasicBlockAfter(self.0, other.0));
    }

    /// Leads `edges`, the indices of all that go from this block to `target`, through one new block after this one.
    pub fn split_edges(self, edges: impl IntoIterator<Item = usize>, target: Self, name: &str) -> Self {
        let between = target.insert_before(name);
        between.move_after(self);
        Builder::at_end(between).jump(target);
        edges.into_iter().for_each(|edge| self.terminator().set_successor(edge, between));
        for phi in target.phis() {
            let entries: Vec<_> = (0..phi.operand_count()).filter(|&at| phi.incoming_block(at) == self).collect();
            phi.set_incoming_block(entries[0], between);
            entries[1..].iter().rev().for_each(|&entry| phi.remove_incoming(entry));
        }
        between
    }

    /// Moves `point` and what follows it to a new block, which is returned. The old block branches there.
    pub fn split_off_tail(point: Value<'ir>, name: &str) -> Self {
        assert!(point.parent().is_some() && !point.is(Opcode::Phi));
        Self::new(ffi!(xe_split_block(point.raw(), c_string(name).as_ptr(), false)))
    }

    /// Moves what precedes `point` to a new block, which is returned and branches to the old one.
    pub fn split_off_head(point: Value<'ir>, name: &str) -> Self {
        assert!(point.parent().is_some() && !point.is(Opcode::Phi));
        Self::new(ffi!(xe_split_block(point.raw(), c_string(name).as_ptr(), true)))
    }
}
