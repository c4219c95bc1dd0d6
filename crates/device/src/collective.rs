//! What the operations of work-groups and of sub-groups share.

/// Which work-items take part.
pub type Scope = bool;
pub const WORK_GROUP: Scope = false;
pub const SUB_GROUP: Scope = true;

/// The types that groups can combine and exchange: `i32`, `u32`, `i64`, `u64`, `f32` and `f64`. Integer sums wrap.
pub trait Number: Sealed {}

pub trait Sealed: Copy + Default + Send + 'static {
    /// Its letter in a mangled name.
    const CODE: u8;
    const LEAST: Self;
    const GREATEST: Self;
    fn plus(self, other: Self) -> Self;
    fn least(self, other: Self) -> Self;
    fn greatest(self, other: Self) -> Self;
}

macro_rules! numbers {
    ($($type:ident $code:literal $least:ident $greatest:ident $plus:path;)*) => {$(
        impl Number for $type {}

        impl Sealed for $type {
            const CODE: u8 = $code;
            const LEAST: Self = Self::$least;
            const GREATEST: Self = Self::$greatest;

            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            fn least(self, other: Self) -> Self {
                self.min(other)
            }

            fn greatest(self, other: Self) -> Self {
                self.max(other)
            }
        }
    )*};
}

numbers! {
    i32 b'i' MIN MAX i32::wrapping_add;
    u32 b'j' MIN MAX u32::wrapping_add;
    i64 b'l' MIN MAX i64::wrapping_add;
    u64 b'm' MIN MAX u64::wrapping_add;
    f32 b'f' NEG_INFINITY INFINITY core::ops::Add::add;
    f64 b'd' NEG_INFINITY INFINITY core::ops::Add::add;
}

/// Defines a scope's reductions and scans, and `all` and `any`.
macro_rules! folds {
    ($scope:ident $($(#[$doc:meta])* $name:ident: $symbol:literal $extent:ident $operation:ident)*) => {
        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name<T: $crate::Number>(value: T) -> T {
                #[cfg(xelower)]
                return $crate::builtins::overloaded!($symbol, value);
                #[cfg(not(xelower))]
                return $crate::machine::fold($scope, $crate::machine::Extent::$extent, $crate::machine::Operation::$operation, value);
            }
        )*

        /// Whether the condition holds for every work-item.
        #[inline(always)]
        pub fn all(condition: bool) -> bool {
            reduce_min(condition as u32) != 0
        }

        /// Whether the condition holds for some work-item.
        #[inline(always)]
        pub fn any(condition: bool) -> bool {
            reduce_max(condition as u32) != 0
        }
    };
}
pub(crate) use folds;
