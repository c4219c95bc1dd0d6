//! Where in the stack slots a pointer may point. An address is followed through constant steps, choices and calls, but
//! not through memory, so a pointer may have more places than are found.

use super::private_arrays::may_be_private;
use crate::ir::{Map, Module, Opcode, Use, Value};

/// It keeps the time linear, where a loop steps through a slot or many slots go to one function.
const MOST_PLACES: usize = 64;

/// A slot, and an offset in it.
pub type Place<'ir> = (Value<'ir>, u64);

pub fn places(module: Module<'_>) -> Map<Value<'_>, Vec<Place<'_>>> {
    let slots = module.instructions().filter(|it| it.is_static_alloca());
    let mut pending: Vec<_> = slots.map(|slot| (slot, (slot, 0))).collect();
    let mut found = Map::<_, Vec<_>>::default();
    while let Some((pointer, place @ (slot, offset))) = pending.pop() {
        let known = found.entry(pointer).or_default();
        if known.len() == MOST_PLACES || known.contains(&place) {
            continue;
        }
        known.push(place);
        for Use { user, index } in pointer.uses() {
            match user.opcode() {
                Some(Opcode::Gep) => {
                    let (bytes, variable) = user.gep_offset(module);
                    let moved = u64::checked_add_signed(offset, bytes).filter(|_| variable.is_empty());
                    let inside = moved.filter(|&moved| moved < module.size_of(slot.element_type()));
                    pending.extend(inside.map(|moved| (user, (slot, moved))));
                }
                Some(Opcode::Phi | Opcode::Select | Opcode::AddrSpaceCast | Opcode::BitCast)
                    if may_be_private(&user) =>
                {
                    pending.push((user, place));
                }
                Some(Opcode::Ret) => pending.extend(user.function().calls().into_iter().map(|call| (call, place))),
                _ => {
                    let callee = user.callee().filter(|callee| !callee.is_declaration());
                    pending.extend(callee.and_then(|it| it.parameters().get(index).copied()).map(|it| (it, place)));
                }
            }
        }
    }
    found
}
