//! Runs kernels on the host, for tests. Each work-item of a group is a thread, and one group runs at a time.

pub(crate) mod machine;
mod meeting;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Barrier, Mutex},
    thread,
    vec::Vec,
};

use self::{
    machine::{Group, WorkItem},
    meeting::{Deserted, lock},
};

/// Calls `kernel` once for each work-item, with one to three dimensions. A sub-group has 16 lanes, unless the kernel
/// requires another size.
///
/// # Panics
/// If a work-item panics; if only some work-items reach a barrier; or if the sizes do not fit each other or the kernel.
pub fn launch<const N: usize>(global_size: [usize; N], local_size: [usize; N], kernel: impl Fn() + Sync) {
    /// Local memory is in statics, which two launches must not share.
    static LAUNCH: Mutex<()> = Mutex::new(());

    const { assert!(N >= 1 && N <= 3, "a launch has one to three dimensions") };
    let [global, local] = [global_size, local_size].map(|size| [0, 1, 2].map(|axis| *size.get(axis).unwrap_or(&1)));
    let fits = |axis: usize| local[axis] > 0 && global[axis] % local[axis] == 0;
    assert!((0..3).all(fits), "the global size {global_size:?} is not a multiple of the local size {local_size:?}");
    let counts = [0, 1, 2].map(|axis| global[axis] / local[axis]);
    let (items, groups) = (local.iter().product(), counts.iter().product());

    let _launch = lock(&LAUNCH);
    let (current, turn, failures) = (Mutex::new(None), Barrier::new(items), Mutex::new(Vec::new()));
    let work = |index: usize| {
        for number in 0..groups {
            if turn.wait().is_leader() {
                *lock(&current) = lock(&failures).is_empty().then(|| Arc::new(Group::new(number, counts, local)));
            }
            turn.wait();
            let Some(group) = lock(&current).clone() else { return };
            let outcome = WorkItem::run(group, index, || panic::catch_unwind(AssertUnwindSafe(&kernel)));
            lock(&failures).extend(outcome.err());
        }
    };
    thread::scope(|scope| (0..items).for_each(|index| _ = scope.spawn(move || work(index))));

    let mut failures = std::mem::take(&mut *lock(&failures));
    match failures.iter().position(|failure| !failure.is::<Deserted>()) {
        Some(cause) => panic::resume_unwind(failures.swap_remove(cause)),
        None => assert!(failures.is_empty(), "only some work-items of a group reached a barrier or a group operation"),
    }
}
