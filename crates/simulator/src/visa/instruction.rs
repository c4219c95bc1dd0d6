//! Decoded instructions.

use std::cmp::Ordering;

use super::Operand;

pub struct Instruction {
    pub operation: Operation,
    /// How many lanes it has.
    pub size: u8,
    /// The bit of the execution mask, and of any predicate, that belongs to its first lane.
    pub first_lane: u8,
    /// Whether lanes that are switched off execute it too.
    pub ignores_mask: bool,
    pub guard: Option<Guard>,
    /// What it adds to [`Work::weighted`](crate::Work::weighted).
    pub weight: u16,
}

/// The predicate before an instruction.
#[derive(Clone, Copy)]
pub struct Guard {
    pub offset: u32,
    pub inverted: bool,
    pub combine: Combine,
}

/// `Any` and `All` hold the bits that the predicate has: they cover it whole, whatever the instruction's size.
#[derive(Clone, Copy)]
pub enum Combine {
    PerLane,
    Any(u32),
    All(u32),
}

pub enum Operation {
    Compute(Compute),
    Flow(Flow),
    Message(Box<Message>),
    Fence(Space),
    Barrier(BarrierStep),
    /// Affects only timing or the compiler.
    Nothing,
    Unsupported(String),
}

/// An instruction from registers to registers.
pub struct Compute {
    pub kind: ComputeKind,
    pub saturate: bool,
    pub result: Operand,
    /// The carry, the borrow, the high half or the early-out predicate.
    pub second_result: Option<Operand>,
    pub sources: Box<[Operand]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ComputeKind {
    /// Converts if the types differ.
    Move,
    /// The guard chooses between the sources, and switches no lane off.
    Select,
    /// Sets each lane's bit of a predicate to that bit of a scalar.
    SetPredicate,
    Compare(Relation),
    Integer(IntegerOp),
    Float(FloatOp),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Relation {
    /// `None` is the order of a NaN.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::NotEqual => !order.is_some_and(Ordering::is_eq),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntegerOp {
    Add,
    Add3,
    AddWithCarry,
    SubtractWithBorrow,
    AddToAddress,
    Average,
    Multiply,
    MultiplyHigh,
    MultiplyAdd,
    MultiplyAddWide,
    DotProduct,
    Divide,
    Remainder,
    Min,
    Max,
    And,
    Or,
    Xor,
    Not,
    /// Any function of three bits, by its truth table.
    Boolean(u8),
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateLeft,
    RotateRight,
    CountOnes,
    LeadingZeros,
    FirstBitFromHigh,
    FirstBitFromLow,
    ReverseBits,
    ExtractBits,
    InsertBits,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FloatOp {
    Add,
    Multiply,
    MultiplyAdd,
    ExactDivide,
    ExactSqrt,
    Min,
    Max,
    Floor,
    Ceiling,
    RoundToEven,
    Truncate,
    Fraction,
    // The hardware approximates those below.
    Divide,
    Reciprocal,
    Sqrt,
    ReciprocalSqrt,
    Exp2,
    Log2,
    Power,
    Sin,
    Cos,
    Tanh,
    /// The first step of a division, with a predicate for the lanes that need no other.
    DivideSeed,
    ReciprocalSqrtSeed,
}

/// A target is the index of an instruction.
pub enum Flow {
    Goto(u32),
    Switch(Operand, Box<[u32]>),
    /// A subroutine shares its caller's variables.
    CallSubroutine(u32),
    /// A function, given by its address, has its own.
    CallFunction(Operand),
    Return,
}

pub enum BarrierStep {
    /// Both halves, of the work-group's barrier.
    Whole,
    Signal,
    Wait,
    /// The operands are the id, the role, and the numbers of producers and consumers.
    SignalNamed(Box<[Operand; 4]>),
    WaitNamed(Operand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Local,
}

/// A load, a store or an atomic.
pub struct Message {
    pub access: Access,
    pub surface: Surface,
    /// For each lane. It is multiplied by `scale`, and `displacement` is added.
    pub address: Operand,
    pub scale: u64,
    pub displacement: i64,
    /// If set, only the first lane has an address, and each other is this far from the one before.
    pub pitch: Option<Operand>,
    /// Of one element in memory.
    pub element_bytes: usize,
    /// Of one element in registers.
    pub slot_bytes: usize,
    /// Which of the consecutive elements at each address are accessed, as a mask.
    pub elements: u64,
    /// In registers, from one element of a lane to its next.
    pub element_stride: usize,
    /// A block has one address, and its elements are neighbours in registers too.
    pub is_block: bool,
    /// A load whose next message is a compare-exchange, which does not trust the value. So it may race with atomics.
    pub is_guess: bool,
}

/// Data is given by its offset in the frame.
#[derive(Clone, Copy)]
pub enum Access {
    Load(u32),
    Store(u32),
    Atomic { op: AtomicOp, result: Option<u32>, sources: [Option<u32>; 2] },
}

/// What an address is counted from.
#[derive(Clone, Copy)]
pub enum Surface {
    Flat,
    Local,
    ImplicitArguments,
    Scratch,
    Bindless(Operand),
    Bound(Operand),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtomicOp {
    Load,
    Exchange,
    CompareExchange,
    Increment,
    Decrement,
    Add,
    Subtract,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    And,
    Or,
    Xor,
    FloatAdd,
    FloatSubtract,
    FloatMin,
    FloatMax,
    FloatCompareExchange,
}
