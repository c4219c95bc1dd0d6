//! The host's side of everything. Outside a launch, a thread is the only work-item of its own.

use std::{
    cell::RefCell,
    sync::{Arc, Mutex, MutexGuard},
    vec::Vec,
};

use super::meeting::{Meeting, lock};
use crate::{
    Number,
    collective::{SUB_GROUP, Scope, WORK_GROUP},
};

const SUB_GROUP_SIZES: [usize; 3] = [8, 16, 32];
const USUAL_SUB_GROUP_SIZE: usize = 16;
/// Fills local memory, so that a kernel that counts on zeros fails here too.
const LEFTOVER: u8 = 0xCD;

pub struct Group {
    id: [usize; 3],
    count: [usize; 3],
    size: [usize; 3],
    whole: Meeting,
    /// For each of the sizes, since only the kernel says which it has.
    sub_groups: [Vec<Meeting>; 3],
    /// The addresses of the local variables that it has used.
    locals: Mutex<Vec<usize>>,
}

fn coordinates(index: usize, [width, height, _]: [usize; 3]) -> [usize; 3] {
    [index % width, index / width % height, index / width / height]
}

impl Group {
    pub fn new(number: usize, count: [usize; 3], size: [usize; 3]) -> Self {
        let items: usize = size.iter().product();
        let split = |lanes| (0..items).step_by(lanes).map(|first| Meeting::new(lanes.min(items - first))).collect();
        let (whole, sub_groups) = (Meeting::new(items), SUB_GROUP_SIZES.map(split));
        Self { id: coordinates(number, count), count, size, whole, sub_groups, locals: Mutex::default() }
    }

    fn items(&self) -> usize {
        self.size.iter().product()
    }
}

pub struct WorkItem {
    group: Arc<Group>,
    index: usize,
    lanes: usize,
}

std::thread_local! {
    static CURRENT: RefCell<WorkItem> = RefCell::new(WorkItem::new(Arc::new(Group::new(0, [1; 3], [1; 3])), 0));
}

fn current<T>(read: impl FnOnce(&WorkItem) -> T) -> T {
    CURRENT.with_borrow(read)
}

impl WorkItem {
    fn new(group: Arc<Group>, index: usize) -> Self {
        Self { group, index, lanes: USUAL_SUB_GROUP_SIZE }
    }

    /// Runs `work` as this work-item, and then tells the others that it has ended.
    pub fn run<T>(group: Arc<Group>, index: usize, work: impl FnOnce() -> T) -> T {
        CURRENT.set(Self::new(group.clone(), index));
        let outcome = work();
        group.whole.leave();
        group.sub_groups.iter().zip(SUB_GROUP_SIZES).for_each(|(meetings, lanes)| meetings[index / lanes].leave());
        outcome
    }

    /// Its group of this scope, and its index there.
    fn meeting(&self, scope: Scope) -> (&Meeting, usize) {
        match (scope, SUB_GROUP_SIZES.iter().position(|&lanes| lanes == self.lanes)) {
            (WORK_GROUP, _) => (&self.group.whole, self.index),
            (SUB_GROUP, size) => {
                let meetings = &self.group.sub_groups[size.expect("a sub-group has 8, 16 or 32 lanes")];
                (&meetings[self.index / self.lanes], self.index % self.lanes)
            }
        }
    }
}

fn along(dimension: u32, beyond: usize, read: impl FnOnce(&WorkItem) -> [usize; 3]) -> usize {
    current(read).get(dimension as usize).copied().unwrap_or(beyond)
}

pub fn local_id(dimension: u32) -> usize {
    along(dimension, 0, |item| coordinates(item.index, item.group.size))
}

pub fn local_size(dimension: u32) -> usize {
    along(dimension, 1, |item| item.group.size)
}

pub fn group_id(dimension: u32) -> usize {
    along(dimension, 0, |item| item.group.id)
}

pub fn group_count(dimension: u32) -> usize {
    along(dimension, 1, |item| item.group.count)
}

pub fn global_id(dimension: u32) -> usize {
    group_id(dimension) * local_size(dimension) + local_id(dimension)
}

pub fn global_size(dimension: u32) -> usize {
    group_count(dimension) * local_size(dimension)
}

pub fn local_linear_id() -> usize {
    current(|item| item.index)
}

pub fn lane() -> u32 {
    current(|item| item.index % item.lanes) as u32
}

pub fn sub_group_size() -> u32 {
    current(|item| item.lanes.min(item.group.items() - item.index / item.lanes * item.lanes)) as u32
}

pub fn sub_group_id() -> u32 {
    current(|item| item.index / item.lanes) as u32
}

pub fn sub_group_count() -> u32 {
    current(|item| item.group.items().div_ceil(item.lanes)) as u32
}

/// Checks the launch.
pub fn require_work_group_size(x: u32, y: u32, z: u32) {
    let (required, given) = ([x, y, z].map(|size| size as usize), current(|item| item.group.size));
    assert!(required == given, "the kernel requires a work-group of {required:?}, but has one of {given:?}");
}

/// Takes effect at once, since a launch names no size.
pub fn require_sub_group_size(size: u32) {
    CURRENT.with_borrow_mut(|item| item.lanes = size as usize);
}

pub fn gather<T: Copy + Send + 'static>(scope: Scope, value: T) -> Vec<T> {
    current(|item| {
        let (meeting, member) = item.meeting(scope);
        meeting.gather(member, value)
    })
}

pub fn barrier<const SCOPE: Scope>() {
    gather(SCOPE, ());
}

pub fn local_barrier() {
    barrier::<WORK_GROUP>();
}

/// Whose values a work-item's result combines.
pub enum Extent {
    All,
    Through,
    Before,
}

pub enum Operation {
    Add,
    Min,
    Max,
}

pub fn fold<T: Number>(scope: Scope, extent: Extent, operation: Operation, value: T) -> T {
    let (values, own) = (gather(scope, value), current(|item| item.meeting(scope).1));
    let count = match extent {
        Extent::All => values.len(),
        Extent::Through => own + 1,
        Extent::Before => own,
    };
    let values = values.into_iter().take(count);
    match operation {
        Operation::Add => values.fold(T::default(), T::plus),
        Operation::Min => values.fold(T::GREATEST, T::least),
        Operation::Max => values.fold(T::LEAST, T::greatest),
    }
}

pub fn lock_memory() -> MutexGuard<'static, ()> {
    static MEMORY: Mutex<()> = Mutex::new(());
    lock(&MEMORY)
}

/// Fills a local variable with leftovers, if this is its group's first use of it.
///
/// # Safety
/// The bytes may be given any value.
pub unsafe fn claim_local(start: *mut u8, bytes: usize) {
    current(|item| {
        let mut locals = lock(&item.group.locals);
        if !locals.contains(&start.addr()) {
            locals.push(start.addr());
            let _lock = lock_memory();
            unsafe { start.write_bytes(LEFTOVER, bytes) };
        }
    });
}

/// Through `std`, so that a test captures it.
pub fn print(text: std::fmt::Arguments<'_>, ending: &str) {
    std::print!("{text}{ending}");
}
