//! Builds what each hardware thread finds in its first registers, and what functions read in place of that.
//!
//! The registers are the header `r0`, the local ids, the inline part of the payload in a register of its own, and
//! the rest of the payload.

use super::{
    arguments::Bound,
    printf,
    range::{Range, local_ids},
};
use crate::{
    Failure, FailureKind,
    build::{Code, KernelInfo, PayloadField, Segment},
    machine::{BlockKind, GroupStart, Memory, PRIVATE_ADDRESS, ThreadStart, segment_address, surface_handle},
};

/// The size of the driver's `ImplicitArgs`, in version 0, with its padding.
const IMPLICIT_ARGUMENT_BYTES: usize = 128;
/// The driver clears the buffers for `assert` and for global barriers.
const DRIVER_BUFFER_BYTES: usize = 64 << 10;

pub struct Dispatcher<'a> {
    info: &'a KernelInfo,
    register_bytes: usize,
    range: Range,
    bound: Bound<'a>,
    pub printf_buffer: u64,
    assert_buffer: u64,
    sync_buffer: u64,
    /// For each size of group that the launch has, the address of its implicit arguments.
    implicit_arguments: Vec<([usize; 3], u64)>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(info: &'a KernelInfo, code: &Code, range: Range, bound: Bound<'a>, memory: &mut Memory) -> Self {
        let mut driver_buffer = |kind: &str, contents: fn() -> Vec<u8>| {
            let is_used = code.functions.len() > 1 || info.payload.iter().any(|field| field.kind == kind);
            if is_used { memory.add(&format!("the {kind}"), BlockKind::Driver, contents()) } else { 0 }
        };
        let mut dispatcher = Self {
            printf_buffer: driver_buffer("printf_buffer", printf::empty_buffer),
            assert_buffer: driver_buffer("assert_buffer", empty_assert_buffer),
            sync_buffer: driver_buffer("sync_buffer", || vec![0; DRIVER_BUFFER_BYTES]),
            register_bytes: code.functions[0].register_bytes,
            implicit_arguments: Vec::new(),
            info,
            range,
            bound,
        };
        memory.bindings = info.bindings.iter().map(|&(entry, arg)| (entry, dispatcher.bound.address(arg))).collect();
        // Only the last group of each dimension can differ.
        let count = dispatcher.range.group_count();
        for corner in 0..8 {
            let size = dispatcher.range.size_of_group(std::array::from_fn(|at| (corner >> at & 1) * (count[at] - 1)));
            if dispatcher.implicit_arguments.iter().all(|known| known.0 != size) {
                let address = dispatcher.add_implicit_arguments(size, memory);
                dispatcher.implicit_arguments.push((size, address));
            }
        }
        dispatcher
    }

    fn add_implicit_arguments(&self, size: [usize; 3], memory: &mut Memory) -> u64 {
        let ids = local_ids(size, self.info, self.info.simd.max(16) * 2).concat();
        let id_table = memory.add("the table of local ids", BlockKind::Constant, ids);
        let quads = |values: [usize; 3]| values.map(|value| (value as u64).to_le_bytes()).concat();
        let mut bytes = [
            vec![112, 0, self.range.dimensions as u8, self.info.simd as u8],
            words(size),
            quads(self.range.global_size),
            self.printf_buffer.to_le_bytes().into(),
            quads(self.range.offset),
            id_table.to_le_bytes().into(),
            words(self.range.group_count()),
            // Padding, and the buffer for ray tracing.
            vec![0; 12],
            self.assert_buffer.to_le_bytes().into(),
        ]
        .concat();
        bytes.resize(IMPLICIT_ARGUMENT_BYTES, 0);
        memory.add("the implicit arguments", BlockKind::Constant, bytes)
    }

    pub fn groups(&self) -> impl Iterator<Item = Result<GroupStart, Failure>> {
        self.range.group_ids().map(|id| self.group(id))
    }

    fn group(&self, id: [usize; 3]) -> Result<GroupStart, Failure> {
        let (info, size) = (self.info, self.range.size_of_group(id));
        let implicit_arguments =
            self.implicit_arguments.iter().find(|known| known.0 == size).map_or(0, |known| known.1);
        let payload = self.payload(size, implicit_arguments)?;
        let (inline, rest) = payload.split_at(info.inline_bytes.min(payload.len()));
        let ids = local_ids(size, info, (info.simd * 2).max(self.register_bytes));
        let (items, count) = (size.iter().product::<usize>(), ids.len());

        let threads = ids.iter().enumerate().map(|(number, ids)| {
            let mut header = [0; 8];
            (header[1], header[6], header[7]) = (id[0], id[1], id[2]);
            header[2] = count << 24 | number;
            let mut registers = words(header);
            for part in [&ids[..info.local_id_bytes.min(ids.len())], inline, rest, &[]] {
                registers.resize(registers.len().next_multiple_of(self.register_bytes), 0);
                registers.extend(part);
            }
            ThreadStart { registers, lanes: u32::MAX >> (32 - info.simd.min(items - number * info.simd)) }
        });
        Ok(GroupStart {
            id: id.map(|id| id as u32),
            local_bytes: self.bound.local_bytes,
            private_bytes: info.private_bytes - info.scratch_bytes,
            scratch_bytes: info.scratch_bytes,
            implicit_arguments,
            threads: threads.collect(),
        })
    }

    fn payload(&self, size: [usize; 3], implicit_arguments: u64) -> Result<Vec<u8>, Failure> {
        let mut payload = vec![0; self.info.payload.iter().map(|field| field.offset + field.size).max().unwrap_or(0)];
        for field in &self.info.payload {
            let value = self.value(field, size, implicit_arguments)?;
            let length = value.len().min(field.size);
            payload[field.offset..][..length].copy_from_slice(&value[..length]);
        }
        Ok(payload)
    }

    fn value(&self, field: &PayloadField, size: [usize; 3], implicit_arguments: u64) -> Result<Vec<u8>, Failure> {
        let pointer = |address: u64| {
            if field.addressing == "bindless" { surface_handle(address) } else { address }.to_le_bytes().into()
        };
        Ok(match field.kind.as_str() {
            "arg_byvalue" => self.bound.value(field).to_vec(),
            "arg_bypointer" | "buffer_address" => pointer(self.bound.address(field.argument)),
            "buffer_offset" => vec![0; 4],
            "global_id_offset" => words(self.range.offset),
            "global_size" => words(self.range.global_size),
            "local_size" => words(size),
            "enqueued_local_size" => words(self.range.local_size),
            "group_count" => words(self.range.group_count()),
            "work_dimensions" => words([self.range.dimensions]),
            "private_base_stateless" => pointer(PRIVATE_ADDRESS),
            "const_base" => pointer(segment_address(Segment::Constants)),
            "global_base" => pointer(segment_address(Segment::Variables)),
            "printf_buffer" => pointer(self.printf_buffer),
            "assert_buffer" => pointer(self.assert_buffer),
            "sync_buffer" => pointer(self.sync_buffer),
            "implicit_arg_buffer" => pointer(implicit_arguments),
            kind => {
                return Err(Failure::new(
                    FailureKind::Unsupported,
                    format!("the kernel wants `{kind}` from the driver"),
                ));
            }
        })
    }
}

/// Its size, a flag that an assertion has failed, and the offset of the next message.
fn empty_assert_buffer() -> Vec<u8> {
    let mut bytes = words([DRIVER_BUFFER_BYTES, 0, 12]);
    bytes.resize(DRIVER_BUFFER_BYTES, 0);
    bytes
}

fn words<const N: usize>(values: [usize; N]) -> Vec<u8> {
    values.map(|value| (value as u32).to_le_bytes()).concat()
}
