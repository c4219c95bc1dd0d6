//! Supplies what C++'s run-time type information needs from its library.
//!
//! The module holds every class that an object can have. So `dynamic_cast` is worked out here for each vtable, and
//! becomes a comparison of the object's vtable pointer with those for which the cast succeeds.

use crate::{
    dialect::cpp::{DYNAMIC_CAST, TYPE_INFO, TYPE_INFO_VTABLE},
    ir::{Builder, Global, IntPredicate, Map, Module, Set, Value},
    rebuild::{
        constants::number_in,
        variables::{add_text, replace},
        walk::replace_calls,
    },
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for variable in module.globals().into_iter().filter(|variable| variable.is_declaration()) {
        let name = variable.name();
        if name.starts_with(TYPE_INFO_VTABLE) {
            let addresses = variable.uses().into_iter().map(|slot| slot.user).filter(|it| it.is_constant_expression());
            addresses.for_each(|address| address.replace_uses_with(address.ty().zero()));
        } else if let Some(name) = name.strip_prefix(TYPE_INFO).filter(|name| is_fundamental(name)) {
            define_type_info(variable, name);
        }
    }
    let Some(dynamic_cast) = module.function(DYNAMIC_CAST).filter(|it| it.is_declaration()) else { return };
    let points: Vec<_> = module.globals().into_iter().flat_map(address_points).collect();
    let mut known = Map::default();
    replace_calls(dynamic_cast, |call| {
        let &[object, from, to, _] = &call.arguments()[..] else { return None };
        let classes = (from.as_global()?, to.as_global()?);
        let steps = known.entry(classes).or_insert_with(|| successful_casts(&points, classes)).as_ref()?;
        let builder = Builder::before(call);
        let vtable = builder.load(object.ty(), object);
        Some(steps.iter().fold(call.ty().zero(), |other, &(point, bytes)| {
            let moved = builder.byte_offset(object, builder.int(64, bytes));
            builder.select(builder.compare(IntPredicate::Eq, vtable, point), moved, other)
        }))
    });
}

/// Whether this is the mangled name of a type such as `int`, or of a pointer to one.
fn is_fundamental(name: &str) -> bool {
    let pointee = name.strip_prefix("PK").or(name.strip_prefix('P')).unwrap_or(name);
    matches!(pointee.as_bytes(), [b'a'..=b'z'] | [b'D', b'a'..=b'z'])
}

fn define_type_info(declared: Global<'_>, name: &str) {
    let (module, pointer) = (declared.module(), declared.ty());
    let ty = module.context().structure(&[pointer, pointer], false);
    let text = add_text(module, "type_name", name.as_bytes(), declared.space());
    replace(declared, ty, Some(ty.constant_aggregate(&[pointer.zero(), *text]))).make_internal();
}

/// Where a vtable pointer can point: just after the type of the whole object.
struct AddressPoint<'ir> {
    vtable: Global<'ir>,
    /// The member of `vtable` that holds it, and the entry there.
    table: u64,
    entry: u64,
    whole: Global<'ir>,
    /// Where in the whole object the pointer is.
    offset: i64,
}

fn address_points(vtable: Global<'_>) -> Vec<AddressPoint<'_>> {
    let is_vtable = ["_ZTV", "_ZTC"].iter().any(|start| vtable.name().starts_with(start));
    let Some(tables) = vtable.initializer().filter(|_| is_vtable) else { return Vec::new() };
    let point = |table| {
        let entries = tables.constant_member(table)?;
        let type_at = |at| entries.constant_member(at)?.as_global().filter(|it| it.name().starts_with(TYPE_INFO));
        let (at, whole) = (1..entries.ty().member_count()).find_map(|at| Some((at, type_at(at)?)))?;
        Some(AddressPoint { vtable, table, entry: at + 1, whole, offset: -number(entries.constant_member(at - 1)?)? })
    };
    (0..tables.ty().member_count()).filter_map(point).collect()
}

fn number(entry: Value<'_>) -> Option<i64> {
    if entry.is_zero() { Some(0) } else { number_in(entry)?.as_signed() }
}

/// The vtable pointers for which a cast succeeds, and by how many bytes it moves. `None` if a class is not defined.
fn successful_casts<'ir>(
    points: &[AddressPoint<'ir>],
    (from, to): (Global<'ir>, Global<'ir>),
) -> Option<Vec<(Value<'ir>, i64)>> {
    let mut casts = Vec::new();
    for object in points.chunk_by(|one, next| one.vtable == next.vtable) {
        let all = parts(object, object[0].whole, 0)?;
        let mut targets: Vec<_> = all.iter().filter(|part| part.class == to).map(|part| part.offset).collect();
        targets.sort_unstable();
        targets.dedup();
        let inside: Vec<_> = targets.iter().map(|&at| Some((at, parts(object, to, at)?))).collect::<Option<_>>()?;
        for point in object {
            let source = |is_public| Part { class: from, offset: point.offset, is_public };
            let derived: Vec<_> = inside
                .iter()
                .filter(|(_, parts)| parts.contains(&source(true)) || parts.contains(&source(false)))
                .collect();
            let target = match (&derived[..], &targets[..]) {
                ([(offset, parts)], _) if parts.contains(&source(true)) => *offset,
                (_, &[offset])
                    if all.contains(&source(true)) && all.contains(&Part { class: to, offset, is_public: true }) =>
                {
                    offset
                }
                _ => continue,
            };
            casts.push((point.address(), target - point.offset));
        }
    }
    Some(casts)
}

/// An object, or one of its bases.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Part<'ir> {
    class: Global<'ir>,
    offset: i64,
    is_public: bool,
}

/// The part of this class at this offset, and all its bases. `object` has the address points of the whole.
fn parts<'ir>(object: &[AddressPoint<'ir>], class: Global<'ir>, offset: i64) -> Option<Set<Part<'ir>>> {
    const VIRTUAL: i64 = 1;
    const PUBLIC: i64 = 2;
    let (mut found, mut pending) = (Set::default(), vec![Part { class, offset, is_public: true }]);
    while let Some(part) = pending.pop() {
        if !found.insert(part) {
            continue;
        }
        // After the vtable and the name come one public base, or two counts and then each base with its flags.
        let info = part.class.initializer()?;
        if info.ty().member_count() == 3 {
            pending.push(Part { class: info.constant_member(2)?.as_global()?, ..part });
        }
        for at in (4..info.ty().member_count()).step_by(2) {
            let (class, flags) = (info.constant_member(at)?.as_global()?, info.constant_member(at + 1)?.as_signed()?);
            let distance = match flags & VIRTUAL {
                0 => flags >> 8,
                _ => object.iter().find(|point| point.offset == part.offset)?.number_at(flags >> 8)?,
            };
            pending.push(Part {
                class,
                offset: part.offset + distance,
                is_public: part.is_public && flags & PUBLIC != 0,
            });
        }
    }
    Some(found)
}

impl<'ir> AddressPoint<'ir> {
    const ENTRY_BYTES: i64 = 8;

    fn address(&self) -> Value<'ir> {
        let table = self.vtable.module().member_offset(self.vtable.value_type(), self.table);
        self.vtable.constant_byte_offset(table as i64 + self.entry as i64 * Self::ENTRY_BYTES)
    }

    fn number_at(&self, bytes: i64) -> Option<i64> {
        let entries = self.vtable.initializer()?.constant_member(self.table)?;
        number(entries.constant_member(self.entry.checked_add_signed(bytes / Self::ENTRY_BYTES)?)?)
    }
}
