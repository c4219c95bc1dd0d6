//! Puts the program's data and the launch's buffers into memory, and checks the arguments against the kernel.

use crate::{
    Arg, Failure, FailureKind, Launch,
    build::{Binary, Code, KernelInfo, PayloadField},
    machine::{BlockKind, Memory, segment_address},
};

/// More than any device has.
const MAX_LOCAL_BYTES: usize = 384 << 10;

/// Takes the buffers out of the launch.
pub fn load_memory(binary: &Binary, code: &Code, launch: &mut Launch) -> Result<Memory, Failure> {
    let mut memory = Memory::new(binary.segments.clone());
    for relocation in &binary.relocations {
        let address = code.address_of(&relocation.symbol).ok_or_else(|| {
            Failure::bad_build(format!("the program's data refers to {:?}, which is undefined", relocation.symbol))
        })?;
        let field =
            &mut memory.bytes_from(segment_address(relocation.segment))[relocation.offset..][..relocation.bytes];
        let mut addend = [0; 8];
        addend[..field.len()].copy_from_slice(field);
        let sum = u64::from_le_bytes(addend).wrapping_add(address >> relocation.shift);
        field.copy_from_slice(&sum.to_le_bytes()[..relocation.bytes]);
    }
    for (index, contents) in launch.buffers.drain(..).enumerate() {
        let name = match launch.args.iter().position(|arg| matches!(arg, Arg::Buffer(buffer) if *buffer == index)) {
            Some(position) => format!("the buffer of argument {position}"),
            None => format!("buffer {index}"),
        };
        memory.add(&name, BlockKind::Shared, contents);
    }
    Ok(memory)
}

/// The arguments of a launch, known to fit its kernel.
pub struct Bound<'a> {
    args: &'a [Arg],
    /// For each argument that points to local memory, its offset there.
    local_offsets: Vec<usize>,
    pub local_bytes: usize,
}

impl<'a> Bound<'a> {
    pub fn new(args: &'a [Arg], buffer_count: usize, info: &KernelInfo) -> Result<Self, Failure> {
        if args.len() != info.argument_count {
            let (name, count) = (&info.name, info.argument_count);
            return Err(Failure::bad_launch(format!("`{name}` takes {count} arguments, not {}", args.len())));
        }
        let fields = || info.payload.iter().filter(|field| field.kind.starts_with("arg_by"));
        fields().try_for_each(|field| check(field, &args[field.argument], buffer_count))?;

        let (start, skipped) =
            if info.driver_skips_local_variables { (info.local_bytes, 0) } else { (0, info.local_bytes) };
        let (mut end, mut local_offsets) = (start, vec![0; args.len()]);
        for (index, arg) in args.iter().enumerate() {
            let &Arg::Local(bytes) = arg else { continue };
            let alignment = fields().find(|field| field.argument == index).map_or(1, |field| field.local_alignment);
            local_offsets[index] = end.next_multiple_of(alignment);
            end = local_offsets[index] + bytes.min(MAX_LOCAL_BYTES + 1);
        }
        if skipped + end > MAX_LOCAL_BYTES {
            return Err(Failure::bad_launch("the kernel and its arguments need more local memory than any device has"));
        }
        Ok(Self { args, local_offsets, local_bytes: skipped + end })
    }

    /// Where the pointer that is this argument points.
    pub fn address(&self, index: usize) -> u64 {
        match self.args.get(index) {
            Some(Arg::Buffer(buffer)) => Launch::buffer_address(*buffer),
            Some(Arg::Local(_)) => self.local_offsets[index] as u64,
            _ => 0,
        }
    }

    /// The value that is this argument, from the field's offset on.
    pub fn value(&self, field: &PayloadField) -> &[u8] {
        match &self.args[field.argument] {
            Arg::Value(bytes) => bytes.get(field.source_offset.unwrap_or(0)..).unwrap_or_default(),
            _ => &[],
        }
    }
}

fn check(field: &PayloadField, arg: &Arg, buffer_count: usize) -> Result<(), Failure> {
    let index = field.argument;
    let wanted = match (field.space.as_str(), arg) {
        ("image" | "sampler", _) => {
            return Err(Failure::new(FailureKind::Unsupported, format!("argument {index} is an image or a sampler")));
        }
        (_, Arg::Value(bytes)) if field.kind == "arg_byvalue" => match field.source_offset {
            Some(offset) if bytes.len() < offset + field.size => {
                format!("a value of {} bytes or more", offset + field.size)
            }
            // The fourth element of a vector of three may be left out.
            None if bytes.len() != field.size
                && bytes.len() * 3 != field.size * 4
                && bytes.len() * 4 != field.size * 3 =>
            {
                format!("a value of {} bytes", field.size)
            }
            _ => return Ok(()),
        },
        _ if field.kind == "arg_byvalue" => "a value".to_owned(),
        ("local", Arg::Local(1..)) => return Ok(()),
        ("local", _) => "a size of local memory".to_owned(),
        (_, Arg::Null) => return Ok(()),
        (_, Arg::Buffer(buffer)) if *buffer < buffer_count => return Ok(()),
        _ => "one of the launch's buffers".to_owned(),
    };
    Err(Failure::bad_launch(format!("argument {index} must be {wanted}")))
}
