//! The module as a graph of how generic and private pointers move.
//!
//! Each such pointer is a node; a vector of them is one node, and an aggregate has one for each. Private pointers
//! are here because they are the addresses of the slots that hold generic ones. Whatever the graph does not
//! model is safe by default: its pointer operands escape, and its pointer results may be anything.

use std::{ops::Range, rc::Rc};

use super::{Origins, tested_space};
use crate::{
    analysis::{accesses::addresses, call_graph::Reachable},
    ir::{Function, Linkage, Map, Module, Opcode, Slot, Space, Type, TypeKind, Value},
};

pub type Node = usize;

const POINTER_BYTES: u64 = 8;
/// An aggregate with more pointers than this is not looked into, and neither is a longer `memcpy`.
const MOST_POINTERS: usize = 64;

/// A range of byte offsets, both ends included. `i64::MAX` stands for no upper bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(pub i64, pub i64);

impl Span {
    pub const ALL: Self = Self(i64::MIN, i64::MAX);
    pub const ZERO: Self = Self(0, 0);

    /// The `size` bytes from `offset` on; `None` is an unknown size.
    fn bytes(offset: u64, size: Option<u64>) -> Self {
        let last = size.and_then(|size| i64::try_from((offset + size.min(1 << 62)).saturating_sub(1)).ok());
        Self(offset as i64, last.unwrap_or(i64::MAX))
    }

    pub fn plus(self, other: Self) -> Self {
        let last = if self.1 == i64::MAX || other.1 == i64::MAX { Some(i64::MAX) } else { self.1.checked_add(other.1) };
        self.0.checked_add(other.0).zip(last).map_or(Self::ALL, |(first, last)| Self(first, last))
    }
}

/// What happens to the pointer of one node.
#[derive(Clone, Copy)]
pub enum Step {
    /// It flows into another node, moved by an offset.
    Move(Node, Span),
    /// It is passed to, or returned from, another function. [`Call`] has the details.
    Cross(Node),
    /// A pointer is loaded from these bytes behind it, into a node.
    Load(Span, Node),
    /// A node's pointer is stored in these bytes behind it.
    Store(Span, Node),
    /// Whole words behind it are set to zero.
    Clear,
    /// These bytes behind it are read or written as something other than a pointer.
    Raw(Span),
}

#[derive(Default)]
pub struct NodeInfo {
    pub steps: Vec<Step>,
    pub is_private: bool,
    /// What it may be, whatever flows into it.
    pub seed: Origins,
    /// Whether it is the start of a slot, which is then named by this node.
    pub is_slot: bool,
}

/// A direct call of a function that is defined here.
pub struct Call<'ir> {
    pub instruction: Value<'ir>,
    pub callee: usize,
    /// One for each of the callee's [`Body::parameters`].
    pub arguments: Vec<Node>,
    pub results: Range<Node>,
}

pub struct Body<'ir> {
    pub function: Function<'ir>,
    /// Whether callers that the graph does not show may call it, so that it must keep its signature.
    pub is_pinned: bool,
    pub size: usize,
    pub nodes: Range<Node>,
    pub parameters: Range<Node>,
    /// Those of `parameters` that are `byval`.
    pub by_value: Vec<Node>,
    pub returned: Range<Node>,
    pub calls: Vec<Call<'ir>>,
}

pub struct Flow<'ir> {
    pub bodies: Vec<Body<'ir>>,
    pub nodes: Vec<NodeInfo>,
    /// The first node of each instruction and argument that has any.
    pub first_node: Map<Value<'ir>, Node>,
}

/// One pointer, or vector of them, in a value.
#[derive(Clone, Copy)]
struct Leaf<'ir> {
    offset: u64,
    ty: Type<'ir>,
}

struct FlowBuilder<'ir> {
    module: Module<'ir>,
    flow: Flow<'ir>,
    /// `None` for a type with too many pointers.
    leaves: Map<Type<'ir>, Option<Rc<[Leaf<'ir>]>>>,
    specialisable: Map<Function<'ir>, bool>,
}

impl<'ir> Flow<'ir> {
    pub fn of(module: Module<'ir>) -> Self {
        let flow = Flow { bodies: Vec::new(), nodes: Vec::new(), first_node: Map::default() };
        let mut builder = FlowBuilder { module, flow, leaves: Map::default(), specialisable: Map::default() };
        let functions = module.definitions();
        let index_of: Map<_, _> = functions.iter().enumerate().map(|(index, &function)| (function, index)).collect();
        let visible: Vec<_> = functions.iter().filter(|&&it| has_unseen_callers(it)).map(|it| **it).collect();
        let reached = Reachable::from_roots(&visible);
        for function in functions {
            builder.add_body(function, has_unseen_callers(function) || !reached.contains(*function), &index_of);
        }

        let Flow { bodies, nodes, .. } = &mut builder.flow;
        for call in bodies.iter().flat_map(|body| &body.calls) {
            let callee = &bodies[call.callee];
            let inward = call.arguments.iter().copied().zip(callee.parameters.clone());
            for (from, to) in inward.chain(callee.returned.clone().zip(call.results.clone())) {
                nodes[from].steps.push(Step::Cross(to));
            }
        }
        builder.flow
    }
}

fn has_unseen_callers(function: Function<'_>) -> bool {
    function.linkage() != Linkage::Internal
        || function.is_address_taken()
        || !can_be_specialised(function)
        || function.calls().into_iter().any(|call| !is_plain_call(call))
}

fn is_plain_call(call: Value<'_>) -> bool {
    call.is(Opcode::Call) && !call.is_must_tail()
}

fn can_be_specialised(function: Function<'_>) -> bool {
    let ends_in_must_tail =
        |block: crate::ir::Block<'_>| block.terminator().previous().is_some_and(Value::is_must_tail);
    function.linkage() != Linkage::Interposable
        && !function.is_kernel()
        && !function.signature().is_variadic()
        && !function.blocks().any(|block| ends_in_must_tail(block) || block.is_address_taken())
}

fn is_tracked(ty: Type<'_>) -> bool {
    matches!(ty.space(), Some(Space::GENERIC | Space::PRIVATE))
}

impl<'ir> FlowBuilder<'ir> {
    /// Types nest no deeper than the reader allows, so this may recurse.
    fn leaves_or_too_many(&mut self, ty: Type<'ir>) -> Option<Rc<[Leaf<'ir>]>> {
        if let Some(known) = self.leaves.get(&ty) {
            return known.clone();
        }
        let mut found = Some(Vec::from_iter(is_tracked(ty).then_some(Leaf { offset: 0, ty })));
        for index in (0..ty.member_count()).filter(|_| ty.is_aggregate() && ty.is_sized()) {
            let (inner, start) = (self.leaves_or_too_many(ty.member(index)), self.module.member_offset(ty, index));
            let is_array_of_data =
                ty.kind() != TypeKind::Struct && inner.as_ref().is_some_and(|inner| inner.is_empty());
            found = found.zip(inner).filter(|(all, inner)| all.len() + inner.len() <= MOST_POINTERS).map(
                |(mut all, inner)| {
                    all.extend(inner.iter().map(|leaf| Leaf { offset: start + leaf.offset, ..*leaf }));
                    all
                },
            );
            if found.is_none() || is_array_of_data {
                break;
            }
        }
        self.leaves.entry(ty).or_insert(found.map(Rc::from)).clone()
    }

    fn leaves(&mut self, ty: Type<'ir>) -> Rc<[Leaf<'ir>]> {
        self.leaves_or_too_many(ty).unwrap_or_default()
    }

    fn add_nodes(&mut self, ty: Type<'ir>) -> Range<Node> {
        let start = self.flow.nodes.len();
        if is_tracked(ty) || ty.is_aggregate() {
            let is_private = |leaf: &Leaf<'_>| leaf.ty.space() == Some(Space::PRIVATE);
            let leaves = self.leaves(ty);
            self.flow
                .nodes
                .extend(leaves.iter().map(|leaf| NodeInfo { is_private: is_private(leaf), ..NodeInfo::default() }));
        }
        start..self.flow.nodes.len()
    }

    fn define(&mut self, value: Value<'ir>) {
        let nodes = self.add_nodes(value.ty());
        if !nodes.is_empty() {
            self.flow.first_node.insert(value, nodes.start);
        }
    }

    /// The nodes of a value. A constant gets new ones at each use.
    fn nodes(&mut self, value: Value<'ir>) -> Range<Node> {
        if let Some(&first) = self.flow.first_node.get(&value) {
            return first..first + self.leaves(value.ty()).len();
        }
        let nodes = self.add_nodes(value.ty());
        if !nodes.is_empty() && !value.is_undefined() {
            self.seed(nodes.clone(), if value.is_zero() { Origins::NULL } else { Origins::ANY });
        }
        nodes
    }

    fn seed(&mut self, nodes: Range<Node>, origins: Origins) {
        self.flow.nodes[nodes].iter_mut().for_each(|node| node.seed = node.seed.with(origins));
    }

    fn step(&mut self, value: Value<'ir>, step: Step) {
        for node in self.nodes(value) {
            self.flow.nodes[node].steps.push(step);
        }
    }

    fn escape(&mut self, nodes: Range<Node>) {
        self.flow.nodes[nodes].iter_mut().for_each(|node| node.steps.push(Step::Raw(Span::ALL)));
    }

    fn connect(&mut self, from: impl Iterator<Item = Node>, to: impl Iterator<Item = Node>, offset: Span) {
        from.zip(to).for_each(|(from, to)| self.flow.nodes[from].steps.push(Step::Move(to, offset)));
    }

    fn add_body(&mut self, function: Function<'ir>, is_pinned: bool, index_of: &Map<Function<'ir>, usize>) {
        let start = self.flow.nodes.len();
        let mut by_value = Vec::new();
        for (index, parameter) in function.parameters().into_iter().enumerate() {
            self.define(parameter);
            if function.has_attribute(Slot::Parameter(index), "byval") {
                by_value.extend(self.flow.first_node.get(&parameter));
            }
        }
        let parameters = start..self.flow.nodes.len();
        let returned = self.add_nodes(function.signature().result());
        let instructions = function.instructions();
        instructions.iter().for_each(|&instruction| self.define(instruction));

        let mut calls = Vec::new();
        for &instruction in &instructions {
            let callee = instruction.callee().filter(|_| is_plain_call(instruction));
            if let Some(&callee) =
                callee.and_then(|callee| index_of.get(&callee).filter(|_| self.is_open_to_calls(callee)))
            {
                let arguments = instruction.arguments().into_iter().flat_map(|argument| self.nodes(argument)).collect();
                calls.push(Call { instruction, callee, arguments, results: self.nodes(instruction) });
            } else if instruction.is(Opcode::Ret) {
                for value in instruction.operands() {
                    let from = self.nodes(value);
                    self.connect(from, returned.clone(), Span::ZERO);
                }
            } else if !self.model(instruction) {
                for operand in instruction.operands().filter(|operand| !operand.is_constant()) {
                    let nodes = self.nodes(operand);
                    self.escape(nodes);
                }
                let results = self.nodes(instruction);
                self.seed(results, Origins::ANY);
            }
        }
        if is_pinned {
            self.escape(returned.clone());
        }
        let (nodes, size) = (start..self.flow.nodes.len(), instructions.len());
        self.flow.bodies.push(Body { function, is_pinned, size, nodes, parameters, by_value, returned, calls });
    }

    fn is_open_to_calls(&mut self, function: Function<'ir>) -> bool {
        *self.specialisable.entry(function).or_insert_with(|| can_be_specialised(function))
    }

    /// Adds the steps of an instruction that the graph understands.
    fn model(&mut self, instruction: Value<'ir>) -> bool {
        use Opcode::*;
        let (result, opcode) = (self.nodes(instruction), instruction.opcode().expect("an instruction"));
        let mut moved = |operands: Range<usize>, offset| {
            for index in operands {
                let from = self.nodes(instruction.operand(index));
                self.connect(from, result.clone(), offset);
            }
            true
        };
        match opcode {
            ICmp => true,
            Phi | Select | Freeze | BitCast | ExtractElement | InsertElement | ShuffleVector => {
                moved(0..instruction.operand_count(), Span::ZERO)
            }
            Gep => result.is_empty() || moved(0..1, gep_span(instruction)),
            AddrSpaceCast if is_tracked(instruction.operand(0).ty()) => moved(0..1, Span::ZERO),
            AddrSpaceCast => {
                self.seed(result, instruction.operand(0).ty().space().map_or(Origins::ANY, Origins::of));
                true
            }
            Call if tested_space(instruction).is_some() => moved(0..1, Span::ZERO),
            Call if instruction.called_intrinsic().is_some_and(|name| name == "llvm.ptrmask") => moved(0..1, Span::ALL),
            Call => self.model_intrinsic(instruction),
            Alloca => result.map(|node| self.flow.nodes[node].is_slot = true).count() > 0,
            ExtractValue | InsertValue => self.model_member(instruction),
            Load | Store => self.model_access(instruction),
            _ => false,
        }
    }

    fn model_member(&mut self, instruction: Value<'ir>) -> bool {
        let mut ty = instruction.operand(0).ty();
        let Some(leaves) = self.leaves_or_too_many(ty) else { return false };
        if leaves.is_empty() {
            return true;
        }
        let mut offset = 0;
        for index in instruction.member_path() {
            offset += self.module.member_offset(ty, index.into());
            ty = ty.member(index.into());
        }
        let (whole, result) = (self.nodes(instruction.operand(0)), self.nodes(instruction));
        let first = leaves.partition_point(|leaf| leaf.offset < offset);
        if instruction.is(Opcode::ExtractValue) {
            self.connect(whole.skip(first), result, Span::ZERO);
        } else {
            let part = self.nodes(instruction.operand(1));
            let sources = whole.clone().take(first).chain(part.clone()).chain(whole.skip(first + part.len()));
            self.connect(sources, result, Span::ZERO);
        }
        true
    }

    /// Pointers in memory are followed only when aligned, so that two either coincide or do not overlap.
    fn holds_whole_pointers(&self, address: Value<'ir>, alignment: u64) -> bool {
        alignment >= POINTER_BYTES && is_tracked(address.ty()) && self.module.pointer_bits(Space::GENERIC) == 64
    }

    fn model_access(&mut self, access: Value<'ir>) -> bool {
        let (address, ty) = (access.address().expect("an access"), access.accessed_type());
        let is_store = access.is(Opcode::Store);
        let value = if is_store { access.operand(0) } else { access };
        if !is_tracked(address.ty()) || ty.kind() == TypeKind::Other {
            return false;
        }
        let (size, is_aligned) =
            (self.module.store_size_of(ty), self.holds_whole_pointers(address, access.alignment()));
        if is_aligned && size % POINTER_BYTES == 0 && value.is_zero() {
            self.step(address, Step::Clear);
            return true;
        }

        let mut covered = 0;
        for (leaf, node) in self.leaves(ty).iter().zip(self.nodes(value)) {
            if is_aligned && leaf.ty.is_pointer() && leaf.offset % POINTER_BYTES == 0 {
                self.touch(address, covered..leaf.offset);
                let bytes = Span::bytes(leaf.offset, Some(POINTER_BYTES));
                self.step(address, if is_store { Step::Store(bytes, node) } else { Step::Load(bytes, node) });
                covered = leaf.offset + POINTER_BYTES;
            } else if is_store {
                self.escape(node..node + 1);
            } else {
                self.seed(node..node + 1, Origins::ANY);
            }
        }
        self.touch(address, covered..size);
        true
    }

    fn touch(&mut self, address: Value<'ir>, bytes: Range<u64>) {
        if !bytes.is_empty() {
            self.step(address, Step::Raw(Span::bytes(bytes.start, Some(bytes.end - bytes.start))));
        }
    }

    fn model_intrinsic(&mut self, call: Value<'ir>) -> bool {
        let Some(name) = call.called_intrinsic() else { return false };
        if name.starts_with("llvm.lifetime") || name == "llvm.assume" || name == "llvm.prefetch" {
            return true;
        }
        let addresses: Vec<_> = addresses(call).iter().map(|address| address.index).collect();
        if !name.starts_with("llvm.mem") || addresses.is_empty() {
            return false;
        }
        let size = call.operand(2).as_unsigned();
        let alignment = |index: usize| call.int_attribute(Slot::Parameter(index), "align").unwrap_or(1);
        let is_aligned =
            addresses.iter().all(|&index| self.holds_whole_pointers(call.operand(index), alignment(index)));
        match size.filter(|size| is_aligned && size % POINTER_BYTES == 0).map(|size| size / POINTER_BYTES) {
            Some(_) if addresses.len() == 1 && call.operand(1).is_zero() => self.step(call.operand(0), Step::Clear),
            // Any word may be a pointer, so each is copied as one.
            Some(words) if addresses.len() == 2 && words <= MOST_POINTERS as u64 => {
                for bytes in (0..words).map(|word| Span::bytes(word * POINTER_BYTES, Some(POINTER_BYTES))) {
                    let word = self.add_nodes(self.module.context().pointer(Space::GENERIC)).start;
                    self.step(call.operand(1), Step::Load(bytes, word));
                    self.step(call.operand(0), Step::Store(bytes, word));
                }
            }
            _ => addresses.iter().for_each(|&index| self.step(call.operand(index), Step::Raw(Span::bytes(0, size)))),
        }
        true
    }
}

/// The offsets that a GEP may add.
fn gep_span(gep: Value<'_>) -> Span {
    if gep.element_type().kind() == TypeKind::Other {
        return Span::ALL;
    }
    let (bytes, variables) = gep.gep_offset(gep.module());
    variables.into_iter().fold(Span(bytes, bytes), |span, (index, stride)| {
        let (least, most) = match index.opcode().filter(|&opcode| opcode == Opcode::ZExt).map(|_| index.operand(0)) {
            Some(narrow) if narrow.signed_range().0 >= 0 => narrow.signed_range(),
            Some(narrow) => {
                (0, narrow.ty().int_bits().filter(|&bits| bits < 63).map_or(i64::MAX, |bits| (1 << bits) - 1))
            }
            None => index.signed_range(),
        };
        let scaled = least.checked_mul(stride as i64).zip(most.checked_mul(stride as i64));
        let unbounded = if gep.has_no_unsigned_wrap() && gep.is_in_bounds() { Span(0, i64::MAX) } else { Span::ALL };
        span.plus(scaled.map_or(unbounded, |(least, most)| Span(least, most)))
    })
}
