//! Atomic floats. For integers, `core::sync::atomic` works on any memory.

use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

macro_rules! atomic_float {
    ($name:ident, $float:ident, $bits:ident, $code:literal) => {
        #[doc = concat!("An `", stringify!($float), "` that work-items may change at once. Every access is relaxed.")]
        #[derive(Default)]
        #[repr(transparent)]
        pub struct $name($bits);

        impl $name {
            /// For a static, or for a test.
            pub const fn new(value: $float) -> Self {
                Self($bits::new(value.to_bits()))
            }

            /// Reads the value.
            #[inline(always)]
            pub fn load(&self) -> $float {
                $float::from_bits(self.0.load(Relaxed))
            }

            /// Replaces the value.
            #[inline(always)]
            pub fn store(&self, value: $float) {
                self.0.store(value.to_bits(), Relaxed);
            }

            /// Replaces the value, and gives the old one.
            #[inline(always)]
            pub fn swap(&self, value: $float) -> $float {
                $float::from_bits(self.0.swap(value.to_bits(), Relaxed))
            }

            atomic_float!(@fetch $float, $code, fetch_add, "add", "Adds to the value", core::ops::Add::add);
            atomic_float!(@fetch $float, $code, fetch_sub, "sub", "Subtracts from the value", core::ops::Sub::sub);
            atomic_float!(@fetch $float, $code, fetch_min, "min", "Keeps the lesser value", $float::min);
            atomic_float!(@fetch $float, $code, fetch_max, "max", "Keeps the greater value", $float::max);
        }
    };
    (@fetch $float:ident, $code:literal, $method:ident, $operation:literal, $doc:literal, $on_host:path) => {
        #[doc = concat!($doc, ", and gives the old one.")]
        #[inline(always)]
        pub fn $method(&self, value: $float) -> $float {
            #[cfg(xelower)]
            {
                unsafe extern "C" {
                    #[link_name = concat!(
                        "_Z25atomic_fetch_", $operation, "_explicitPU3AS4VU7_Atomic", $code, $code, "12memory_order"
                    )]
                    fn builtin(address: *mut $float, value: $float, order: u32) -> $float;
                }
                const RELAXED: u32 = 0;
                // SAFETY: the address is that of an atomic of this size.
                unsafe { builtin(self.0.as_ptr().cast(), value, RELAXED) }
            }
            #[cfg(not(xelower))]
            {
                let mut old = self.0.load(Relaxed);
                let new = |old| $on_host($float::from_bits(old), value).to_bits();
                while let Err(seen) = self.0.compare_exchange_weak(old, new(old), Relaxed, Relaxed) {
                    old = seen;
                }
                $float::from_bits(old)
            }
        }
    };
}

atomic_float!(AtomicF32, f32, AtomicU32, "f");
atomic_float!(AtomicF64, f64, AtomicU64, "d");
