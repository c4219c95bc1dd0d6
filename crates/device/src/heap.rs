//! An allocator for `alloc`'s `Vec`, `Box` and `String`.

use core::{
    alloc::{GlobalAlloc, Layout},
    cell::UnsafeCell,
    mem::MaybeUninit,
    sync::atomic::{
        AtomicU64,
        Ordering::{AcqRel, Relaxed},
    },
};

/// Gives the device a heap of this many bytes of global memory, which all work-items share. Write it once, outside any
/// function. On the host it does nothing.
///
/// Freed memory is used again if it was the last to be allocated, or once nothing is allocated. So allow for all that
/// one launch allocates. A work-item that finds the heap full panics, and a panic frees nothing.
///
/// ```
/// extern crate alloc;
/// xelower_device::heap!(1 << 20);
/// ```
#[macro_export]
macro_rules! heap {
    ($bytes:expr) => {
        $crate::__device_or_host!({
            const _: () = {
                #[global_allocator]
                static HEAP: $crate::__private::Heap<{ $bytes }> = $crate::__private::Heap::new();
            };
        } {});
    };
}

/// One word holds all its state, so no work-item ever waits for another, which lanes in lockstep could not do.
#[repr(C, align(64))]
pub struct Heap<const BYTES: usize> {
    bytes: UnsafeCell<[MaybeUninit<u8>; BYTES]>,
    /// How many blocks are live, in the high half, and where the free bytes start.
    state: AtomicU64,
}

// SAFETY: each byte is lent to one owner at a time.
unsafe impl<const BYTES: usize> Sync for Heap<BYTES> {}

impl<const BYTES: usize> Heap<BYTES> {
    /// An empty heap.
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        assert!(BYTES <= u32::MAX as usize, "a heap is smaller than 4 GiB");
        Self { bytes: UnsafeCell::new([MaybeUninit::new(0); BYTES]), state: AtomicU64::new(0) }
    }

    /// Maps the live blocks and the first free byte to their next values. Gives that byte as it was.
    #[inline]
    fn update(&self, change: impl Fn(usize, usize) -> Option<(usize, usize)>) -> Option<usize> {
        let mut old = self.state.load(Relaxed);
        loop {
            let free = old as u32 as usize;
            let (new_live, new_free) = change((old >> 32) as usize, free)?;
            match self.state.compare_exchange_weak(old, (new_live as u64) << 32 | new_free as u64, AcqRel, Relaxed) {
                Ok(_) => return Some(free),
                Err(seen) => old = seen,
            }
        }
    }
}

// SAFETY: a block lies within the bytes and after every live one, and its address is aligned.
unsafe impl<const BYTES: usize> GlobalAlloc for Heap<BYTES> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let base = self.bytes.get().cast::<u8>();
        let start = |free: usize| free + ((base.addr() + free).wrapping_neg() & (layout.align() - 1));
        let take = |live, free| Some((live + 1, start(free).checked_add(layout.size()).filter(|&end| end <= BYTES)?));
        self.update(take).map_or(core::ptr::null_mut(), |free| base.wrapping_add(start(free)))
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let start = block.addr() - self.bytes.get().addr();
        self.update(|live, free| match live {
            1 => Some((0, 0)),
            _ => Some((live - 1, if start + layout.size() == free { start } else { free })),
        });
    }
}
