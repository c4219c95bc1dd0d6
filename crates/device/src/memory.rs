//! Memory that work-items share: buffers that they write, and local memory.

use core::{cell::UnsafeCell, mem::MaybeUninit, sync::atomic::*};

use crate::{AtomicF32, AtomicF64};

/// A value that any work-item may read and write, as through a `Cell`.
///
/// If one writes it while another uses it, with no barrier between, both may get any bits. Use an atomic for that.
#[repr(transparent)]
pub struct Shared<T>(UnsafeCell<T>);

// SAFETY: on the host, every access holds a lock.
unsafe impl<T: Copy + Send> Sync for Shared<T> {}

impl<T: Copy> Shared<T> {
    /// For a static, or for a test.
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// Lends a slice to all work-items, as a test on the host has to.
    pub fn slice(values: &mut [T]) -> &[Self] {
        // SAFETY: the layouts are the same, and nothing else can reach the values while they are borrowed.
        unsafe { &*(core::ptr::from_mut(values) as *const [Self]) }
    }

    /// Reads the value.
    #[inline(always)]
    pub fn get(&self) -> T {
        #[cfg(not(xelower))]
        let _lock = crate::machine::lock_memory();
        // SAFETY: no reference to the value is ever given out.
        unsafe { *self.0.get() }
    }

    /// Replaces the value.
    #[inline(always)]
    pub fn set(&self, value: T) {
        #[cfg(not(xelower))]
        let _lock = crate::machine::lock_memory();
        // SAFETY: as in `get`.
        unsafe { *self.0.get() = value }
    }

    /// Reads the value and replaces it. That is not atomic.
    #[inline(always)]
    pub fn update(&self, change: impl FnOnce(T) -> T) {
        self.set(change(self.get()));
    }
}

/// A type that local memory can hold in a [`Shared`].
///
/// # Safety
/// Any bits must be a valid value, since local memory starts with whatever was left in it.
pub unsafe trait Plain: Copy + Send {}

/// What local memory can be: [`Shared`] values, atomics, and arrays of either.
///
/// # Safety
/// Any bits must be a valid value, and every byte must be in an `UnsafeCell`.
pub unsafe trait Sharable: Sync {}

macro_rules! mark {
    ($trait:ident: $($type:ty)*) => {$(unsafe impl $trait for $type {})*};
}

mark!(Plain: i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize f32 f64);
mark!(Sharable: AtomicI8 AtomicU8 AtomicI16 AtomicU16 AtomicI32 AtomicU32 AtomicI64 AtomicU64 AtomicIsize AtomicUsize);
mark!(Sharable: AtomicF32 AtomicF64);
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}
unsafe impl<T: Plain> Sharable for Shared<T> {}
unsafe impl<T: Sharable, const N: usize> Sharable for [T; N] {}

/// Local memory of a [`Sharable`] type: a reference to one value for each work-group, at each place where the macro
/// is written. It holds leftovers until the group writes it.
///
/// ```
/// # use xelower_device::*;
/// let tile = local!([[Shared<f32>; 16]; 16]);
/// tile[local_id(1)][local_id(0)].set(1.0);
/// work_group::barrier();
/// ```
#[macro_export]
macro_rules! local {
    ($type:ty) => {{
        $crate::__device_or_host!({
            #[unsafe(link_section = ".local")]
            static __LOCAL: $crate::__private::LocalCell<$type> = $crate::__private::LocalCell::new();
        } {
            static __LOCAL: $crate::__private::LocalCell<$type> = $crate::__private::LocalCell::new();
        });
        __LOCAL.get()
    }};
}

/// The static behind [`local!`].
#[repr(transparent)]
pub struct LocalCell<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: it gives out only shared references to a type that is `Sync`.
unsafe impl<T: Sharable> Sync for LocalCell<T> {}

impl<T: Sharable> LocalCell<T> {
    /// With no first value, which would cost the kernel a copy and a barrier.
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    /// This work-group's value.
    #[inline(always)]
    pub fn get(&'static self) -> &'static T {
        let value = self.0.get().cast::<T>();
        // SAFETY: the bytes are those of a static, and any are a valid `T`.
        #[cfg(not(xelower))]
        unsafe {
            crate::machine::claim_local(value.cast(), size_of::<T>());
        }
        // SAFETY: any bits are a valid `T`.
        unsafe { &*value }
    }
}
