//! Splits struct and array values into their leaves. The back end mistypes them in phis, selects and constants.

use std::ops::Range;

use super::{Site, Splitter};
use crate::{
    ir::{Builder, Module, Opcode, Type, TypeKind, Value},
    rebuild::memory::{Access, fill},
    target::legal::{MOST_LEAVES, leaf_count},
};

pub struct Aggregates;

impl Splitter for Aggregates {
    fn part_types<'ir>(&self, ty: Type<'ir>) -> Option<Vec<Type<'ir>>> {
        (ty.is_aggregate() && leaf_count(ty) <= MOST_LEAVES).then(|| leaves(ty, |&ty| ty, |ty, index| ty.member(index)))
    }

    fn take_apart<'ir>(&self, builder: &Builder<'ir>, whole: Value<'ir>) -> Vec<Value<'ir>> {
        leaves(whole, |value| value.ty(), |&value, index| builder.extract(value, index))
    }

    fn put_together<'ir>(&self, builder: &Builder<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        if !ty.is_aggregate() {
            return parts[0];
        }
        let member = |index: u64| self.put_together(builder, ty.member(index), &parts[span(ty, &[index as u32])]);
        builder.assemble(ty, &(0..ty.member_count()).map(member).collect::<Vec<_>>())
    }

    fn also_lowers(&self, instruction: Value<'_>) -> bool {
        clears_much(instruction)
    }

    fn lower<'ir>(&self, site: &Site<'_, 'ir, Self>, instruction: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        let (module, first) = (site.builder.module(), instruction.operand(0));
        let access = Access { builder: &site.builder, whole: instruction };
        let place = || span(first.ty(), &instruction.member_path());
        Some(match instruction.opcode()? {
            Opcode::ExtractValue if site.splits(first.ty()) => site.parts(first)[place()].to_vec(),
            Opcode::InsertValue if site.splits(first.ty()) => {
                let mut parts = site.parts(first).to_vec();
                parts[place()].copy_from_slice(&site.parts(instruction.operand(1)));
                parts
            }
            Opcode::Load => {
                offsets(module, instruction.ty()).into_iter().map(|(ty, offset)| access.load(ty, offset)).collect()
            }
            Opcode::Store if clears_much(instruction) => {
                let (target, size) = ((instruction.operand(1), instruction.alignment()), module.size_of(first.ty()));
                fill(
                    &site.builder,
                    target,
                    site.builder.int(8, 0),
                    site.builder.int(64, size),
                    instruction.is_volatile(),
                );
                Vec::new()
            }
            Opcode::Store => {
                for (&part, (_, offset)) in site.parts(first).iter().zip(offsets(module, first.ty())) {
                    if !part.is_undefined() {
                        access.store(part, offset);
                    }
                }
                Vec::new()
            }
            _ => return None,
        })
    }
}

/// Whether this stores so many zeros that a loop is better.
fn clears_much(store: Value<'_>) -> bool {
    store.is(Opcode::Store) && store.operand(0).is_zero() && leaf_count(store.operand(0).ty()) > 64
}

/// Walks anything that has the shape of an aggregate type, and lists its leaves in order.
fn leaves<'ir, T>(root: T, type_of: impl Fn(&T) -> Type<'ir>, member: impl Fn(&T, u64) -> T) -> Vec<T> {
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        let ty = type_of(&node);
        if !ty.is_aggregate() {
            found.push(node);
        } else if leaf_count(ty) > 0 {
            let members: Vec<_> = (0..ty.member_count()).map(|index| member(&node, index)).collect();
            pending.extend(members.into_iter().rev());
        }
    }
    found
}

fn offsets<'ir>(module: Module<'ir>, ty: Type<'ir>) -> Vec<(Type<'ir>, u64)> {
    leaves((ty, 0), |node| node.0, |&(ty, start), index| (ty.member(index), start + module.member_offset(ty, index)))
}

/// Which leaves belong to the member at the end of `path`.
fn span(mut ty: Type<'_>, path: &[u32]) -> Range<usize> {
    let mut start = 0;
    for index in path.iter().map(|&index| u64::from(index)) {
        start += match ty.kind() {
            TypeKind::Struct => (0..index).map(|earlier| leaf_count(ty.member(earlier))).sum(),
            _ => index * leaf_count(ty.element()),
        };
        ty = ty.member(index);
    }
    start as usize..(start + leaf_count(ty)) as usize
}
