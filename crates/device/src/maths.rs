//! The float methods that only `std` has. Each calls C's function, which xelower turns into the device's own.

macro_rules! maths {
    ($($method:ident($($argument:ident),*) = $symbol:literal;)*) => {
        /// Gives `f32` and `f64` the methods that they have with `std`. Those that round, `sqrt` and `mul_add` are
        /// exact. The others can differ from the host's in the last bits.
        pub trait Maths: Copy {
            $(
                #[doc = concat!("As `std`'s `", stringify!($method), "`.")]
                fn $method(self $(, $argument: Self)*) -> Self;
            )*
            /// As `std`'s `fract`.
            fn fract(self) -> Self;
            /// As `std`'s `powi`.
            fn powi(self, power: i32) -> Self;
            /// As `std`'s `sin_cos`.
            #[inline(always)]
            fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }
        }

        maths!(@for f32 "f" $($method($($argument),*) = $symbol;)*);
        maths!(@for f64 "" $($method($($argument),*) = $symbol;)*);
    };
    (@for $float:ident $suffix:literal $($method:ident($($argument:ident),*) = $symbol:literal;)*) => {
        impl Maths for $float {
            $(
                #[inline(always)]
                fn $method(self $(, $argument: Self)*) -> Self {
                    unsafe extern "C" {
                        #[link_name = concat!($symbol, $suffix)]
                        safe fn function(first: $float $(, $argument: $float)*) -> $float;
                    }
                    function(self $(, $argument)*)
                }
            )*

            #[inline(always)]
            fn fract(self) -> Self {
                self - Maths::trunc(self)
            }

            #[inline]
            fn powi(self, power: i32) -> Self {
                let (mut square, mut left, mut product) = (self, power.unsigned_abs(), 1.0);
                while left != 0 {
                    product *= if left & 1 == 1 { square } else { 1.0 };
                    (square, left) = (square * square, left >> 1);
                }
                if power < 0 { 1.0 / product } else { product }
            }
        }
    };
}

maths! {
    floor() = "floor"; ceil() = "ceil"; round() = "round"; round_ties_even() = "rint"; trunc() = "trunc";
    sqrt() = "sqrt"; cbrt() = "cbrt"; hypot(other) = "hypot"; mul_add(factor, addend) = "fma"; powf(power) = "pow";
    exp() = "exp"; exp2() = "exp2"; exp_m1() = "expm1"; ln() = "log"; log2() = "log2"; log10() = "log10"; ln_1p() = "log1p";
    sin() = "sin"; cos() = "cos"; tan() = "tan"; asin() = "asin"; acos() = "acos"; atan() = "atan"; atan2(other) = "atan2";
    sinh() = "sinh"; cosh() = "cosh"; tanh() = "tanh"; asinh() = "asinh"; acosh() = "acosh"; atanh() = "atanh";
}
