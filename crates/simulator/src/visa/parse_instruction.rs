//! Decodes a line such as `(!P1) add.sat (M5_NM, 16) RESULT SOURCE SOURCE`.

use super::{parse_operand::malformed, *};

/// The machine instructions that an exact division or square root becomes, counted in IGC's assembly for bmg.
const EXACT_FLOAT_STEPS: u16 = 16;
const EXACT_DOUBLE_STEPS: u16 = 10;

impl Scope<'_> {
    pub fn instruction(&self, line: &str) -> Instruction {
        let operation = Operation::Nothing;
        let mut instruction =
            Instruction { operation, size: 1, first_lane: 0, ignores_mask: true, guard: None, weight: 1 };
        instruction.operation = self.decode(line, &mut instruction).unwrap_or_else(Operation::Unsupported);
        let steps = match &instruction.operation {
            Operation::Compute(Compute {
                kind: ComputeKind::Float(FloatOp::ExactDivide | FloatOp::ExactSqrt),
                result,
                ..
            }) => {
                if result.ty == Type::Double {
                    EXACT_DOUBLE_STEPS
                } else {
                    EXACT_FLOAT_STEPS
                }
            }
            Operation::Nothing => 0,
            _ => 1,
        };
        instruction.weight = steps * u16::from(instruction.size);
        instruction
    }

    /// Fills in all of `instruction` but its operation, which it returns.
    fn decode(&self, mut line: &str, instruction: &mut Instruction) -> Parsed<Operation> {
        if let Some((guard, rest)) = line.strip_prefix('(').and_then(|line| line.split_once(") ")) {
            instruction.guard = Some(self.guard(guard)?);
            line = rest;
        }
        let (opcode, mut rest) = line.split_once(' ').unwrap_or((line, ""));
        if let Some((lanes, operands)) = rest.trim_start().strip_prefix("(M").and_then(|rest| rest.split_once(')')) {
            (instruction.first_lane, instruction.ignores_mask, instruction.size) =
                execution_size(lanes).ok_or_else(|| malformed(lanes))?;
            rest = operands;
        }
        let size = usize::from(instruction.size);
        let (name, suffix) = opcode.split_once('.').unwrap_or((opcode, ""));
        if name.starts_with("lsc_") {
            return self.message(name, suffix, rest, size);
        }
        if name.contains("typed") || ["sample", "load_", "resinfo"].iter().any(|prefix| name.starts_with(prefix)) {
            return Err(format!("`{name}` on an image"));
        }
        if name == "movs" {
            return Err("`movs` on an image, or on a buffer of a device before dg2".into());
        }
        let operands: Vec<_> = rest.split_whitespace().collect();
        if let Some(flow) = self.flow(name, &operands)? {
            return Ok(Operation::Flow(flow));
        }
        let scalar = |text| self.source(text, 1);
        Ok(match (opcode, operands.as_slice()) {
            ("barrier", []) => Operation::Barrier(BarrierStep::Whole),
            ("sbarrier.signal", []) => Operation::Barrier(BarrierStep::Signal),
            ("sbarrier.wait", []) => Operation::Barrier(BarrierStep::Wait),
            ("nbarrier.wait", [id]) => Operation::Barrier(BarrierStep::WaitNamed(scalar(id)?)),
            ("nbarrier.signal", [id, threads]) => {
                let operands = [scalar(id)?, scalar("0x0")?, scalar(threads)?, scalar(threads)?];
                Operation::Barrier(BarrierStep::SignalNamed(operands.into()))
            }
            ("nbarrier.signal", [id, role, producers, consumers]) => {
                let operands = [scalar(id)?, scalar(role)?, scalar(producers)?, scalar(consumers)?];
                Operation::Barrier(BarrierStep::SignalNamed(operands.into()))
            }
            ("fence_sw" | "yield", []) => Operation::Nothing,
            ("faddr", [_, .., result]) => {
                let symbol = unquote(rest.trim().strip_suffix(result).unwrap_or_default().trim());
                let (result, sources) = (self.result(result, 1)?, [self.symbol(&symbol)?].into());
                Operation::Compute(Compute {
                    kind: ComputeKind::Move,
                    saturate: false,
                    result,
                    second_result: None,
                    sources,
                })
            }
            _ => Operation::Compute(self.compute(name, suffix, &operands, size)?),
        })
    }

    fn guard(&self, text: &str) -> Parsed<Guard> {
        let (name, combine) = text.split_once('.').unwrap_or((text, ""));
        let variable = self.variables.get(name.trim_start_matches('!'))?;
        let bits = u32::MAX >> (32 - variable.elements.clamp(1, 32));
        let combine = match combine {
            "" => Combine::PerLane,
            "any" => Combine::Any(bits),
            "all" => Combine::All(bits),
            _ => return Err(malformed(text)),
        };
        Ok(Guard { offset: variable.offset as u32, inverted: name.starts_with('!'), combine })
    }

    fn symbol(&self, name: &str) -> Parsed<Operand> {
        let address = (self.address_of)(name).ok_or_else(|| format!("the build does not define `{name}`"))?;
        Ok(Operand::new(Location::Immediate(address), Type::U64))
    }

    fn flow(&self, name: &str, operands: &[&str]) -> Parsed<Option<Flow>> {
        let label = |name: &str| self.labels.get(name).copied().ok_or_else(|| format!("unknown label `{name}`"));
        Ok(Some(match (name, operands) {
            ("goto" | "jmp", [target]) => Flow::Goto(label(target)?),
            ("switchjmp", [index, targets @ ..]) => {
                let targets =
                    targets.iter().map(|it| label(&it.trim_matches(['(', ',', ')']).replace(['.', '$'], "_")));
                Flow::Switch(self.source(index, 1)?, targets.collect::<Parsed<_>>()?)
            }
            ("call", [target]) => Flow::CallSubroutine(label(target)?),
            ("fcall", [callee, _, _]) => Flow::CallFunction(self.symbol(callee)?),
            ("ifcall", [address, _, _]) => Flow::CallFunction(self.source(address, 1)?),
            ("ret" | "fret", []) => Flow::Return,
            _ => return Ok(None),
        }))
    }

    fn compute(&self, name: &str, suffix: &str, operands: &[&str], size: usize) -> Parsed<Compute> {
        let unknown = || format!("unknown instruction `{name}`");
        let (variant, saturate) =
            suffix.strip_suffix("sat").map_or((suffix, false), |it| (it.trim_end_matches('.'), true));
        let (integer, float, source_count) = meaning(name, variant).ok_or_else(unknown)?;
        let result_count = if matches!(name, "addc" | "subb" | "invm" | "rsqtm") { 2 } else { 1 };
        if operands.len() != result_count + source_count {
            return Err(unknown());
        }
        let (results, sources) = operands.split_at(result_count);
        let mut sources: Box<[_]> = sources.iter().map(|text| self.source(text, size)).collect::<Parsed<_>>()?;
        let result = self.result(results[0], size)?;
        let kind = if sources[0].ty.is_float() { float } else { integer };
        let kind = kind.ok_or_else(|| format!("`{name}` on {:?}", sources[0].ty))?;

        let is_mixed = |operand: &Operand| operand.ty.is_float() != sources[0].ty.is_float();
        let converts = matches!(kind, ComputeKind::Move | ComputeKind::Select | ComputeKind::Compare(_));
        if sources.iter().any(is_mixed) || !converts && is_mixed(&result) && !matches!(result.location, Location::Null)
        {
            return Err(format!("`{name}` on both integers and floats"));
        }
        if let (ComputeKind::Move, Location::Predicate(offset)) = (kind, sources[0].location) {
            // This reads the predicate's bits as one number.
            let bits = self.variables.get(operands[1])?.elements;
            sources[0] = Operand::new(Location::Scalar(offset), if bits > 16 { Type::U32 } else { Type::U16 });
        }
        let second_result = match results {
            [_, second] => Some(self.result(second, size)?),
            _ if name == "madw" => Some(self.high_half(results[0], result, size)?),
            _ => None,
        };
        Ok(Compute { kind, saturate, result, second_result, sources })
    }

    /// The high halves of `madw` start at the register after its low halves.
    fn high_half(&self, text: &str, low: Operand, size: usize) -> Parsed<Operand> {
        let Location::Contiguous(start) = low.location else { return Err(malformed(text)) };
        let start = start as usize + (size * 4).next_multiple_of(self.variables.register_bytes);
        let variable = self.variables.get(text.split('(').next().unwrap_or_default())?;
        if start + size * 4 > variable.storage.1 {
            return Err(format!("`{text}` reaches past its variable"));
        }
        Ok(Operand::new(Location::Contiguous(start as u32), low.ty))
    }
}

/// From `5_NM, 16`: the first lane, whether the mask is ignored, and the size.
fn execution_size(text: &str) -> Option<(u8, bool, u8)> {
    let (mask, size) = text.split_once(", ")?;
    let quad = mask.trim_end_matches("_NM").parse().ok().filter(|quad| (1..=8u8).contains(quad))?;
    let size = size.parse().ok().filter(|size| (1..=32).contains(size))?;
    Some(((quad - 1) * 4, mask.ends_with("_NM"), size))
}

/// What an opcode does to integers and to floats, and how many sources it has.
fn meaning(name: &str, variant: &str) -> Option<(Option<ComputeKind>, Option<ComputeKind>, usize)> {
    use {FloatOp as F, IntegerOp as I};
    let any = |kind, sources| (Some(kind), Some(kind), sources);
    let both =
        |integer, float, sources| (Some(ComputeKind::Integer(integer)), Some(ComputeKind::Float(float)), sources);
    let integer = |op, sources| (Some(ComputeKind::Integer(op)), None, sources);
    let float = |op, sources| (None, Some(ComputeKind::Float(op)), sources);
    let compare = |relation| any(ComputeKind::Compare(relation), 2);
    Some(match (name, variant) {
        ("cmp", "eq") => compare(Relation::Equal),
        ("cmp", "ne") => compare(Relation::NotEqual),
        ("cmp", "lt") => compare(Relation::Less),
        ("cmp", "le") => compare(Relation::LessOrEqual),
        ("cmp", "gt") => compare(Relation::Greater),
        ("cmp", "ge") => compare(Relation::GreaterOrEqual),
        ("bfn", table) => integer(I::Boolean(u8::from_str_radix(table.strip_prefix('x')?, 16).ok()?), 3),
        _ if !variant.is_empty() => return None,
        ("mov", _) => any(ComputeKind::Move, 1),
        ("sel", _) => any(ComputeKind::Select, 2),
        ("setp", _) => (Some(ComputeKind::SetPredicate), None, 1),
        ("add", _) => both(I::Add, F::Add, 2),
        ("mul", _) => both(I::Multiply, F::Multiply, 2),
        ("mad", _) => both(I::MultiplyAdd, F::MultiplyAdd, 3),
        ("div", _) => both(I::Divide, F::Divide, 2),
        ("min", _) => both(I::Min, F::Min, 2),
        ("max", _) => both(I::Max, F::Max, 2),
        ("add3", _) => integer(I::Add3, 3),
        ("addc", _) => integer(I::AddWithCarry, 2),
        ("subb", _) => integer(I::SubtractWithBorrow, 2),
        ("addr_add", _) => integer(I::AddToAddress, 2),
        ("avg", _) => integer(I::Average, 2),
        ("mulh", _) => integer(I::MultiplyHigh, 2),
        ("madw", _) => integer(I::MultiplyAddWide, 3),
        ("dp4a", _) => integer(I::DotProduct, 3),
        ("mod", _) => integer(I::Remainder, 2),
        ("and", _) => integer(I::And, 2),
        ("or", _) => integer(I::Or, 2),
        ("xor", _) => integer(I::Xor, 2),
        ("not", _) => integer(I::Not, 1),
        ("shl", _) => integer(I::ShiftLeft, 2),
        ("shr", _) => integer(I::ShiftRight, 2),
        ("asr", _) => integer(I::ShiftRightSigned, 2),
        ("rol", _) => integer(I::RotateLeft, 2),
        ("ror", _) => integer(I::RotateRight, 2),
        ("cbit", _) => integer(I::CountOnes, 1),
        ("lzd", _) => integer(I::LeadingZeros, 1),
        ("fbh", _) => integer(I::FirstBitFromHigh, 1),
        ("fbl", _) => integer(I::FirstBitFromLow, 1),
        ("bfrev", _) => integer(I::ReverseBits, 1),
        ("bfe", _) => integer(I::ExtractBits, 3),
        ("bfi", _) => integer(I::InsertBits, 4),
        ("divm", _) => float(F::ExactDivide, 2),
        ("sqrtm", _) => float(F::ExactSqrt, 1),
        ("invm", _) => float(F::DivideSeed, 2),
        ("rsqtm", _) => float(F::ReciprocalSqrtSeed, 1),
        ("rndd", _) => float(F::Floor, 1),
        ("rndu", _) => float(F::Ceiling, 1),
        ("rnde", _) => float(F::RoundToEven, 1),
        ("rndz", _) => float(F::Truncate, 1),
        ("frc", _) => float(F::Fraction, 1),
        ("inv", _) => float(F::Reciprocal, 1),
        ("sqrt", _) => float(F::Sqrt, 1),
        ("rsqrt", _) => float(F::ReciprocalSqrt, 1),
        ("exp", _) => float(F::Exp2, 1),
        ("log", _) => float(F::Log2, 1),
        ("pow", _) => float(F::Power, 2),
        ("sin", _) => float(F::Sin, 1),
        ("cos", _) => float(F::Cos, 1),
        ("tanh", _) => float(F::Tanh, 1),
        _ => return None,
    })
}
