//! `print!` and `println!`, each as one call of the device's `printf`, so that the lines of work-items do not mix.
//!
//! That needs a constant format. The macro writes a template with a hole for each conversion, and the arguments'
//! types fill those in when the call is compiled.

/// As `std`'s, for [`Printable`] arguments. The text appears when the launch has ended.
///
/// A placeholder may have a name, an index, `<`, `>`, `+`, `0`, a width, a precision, and `x` or `X`. A float with no
/// precision is printed as by C's `%g`, with six digits.
#[macro_export]
macro_rules! print {
    ($format:literal $($rest:tt)*) => {
        $crate::__private::printf!($crate "" $format $($rest)*)
    };
}

/// As [`print!`], with a line break.
#[macro_export]
macro_rules! println {
    () => { $crate::println!("") };
    ($format:literal $($rest:tt)*) => {
        $crate::__private::printf!($crate "\n" $format $($rest)*)
    };
}

/// What the device can print: integers of up to 64 bits, floats, `bool`, and `char`, of which all but ASCII become `?`.
pub trait Printable: Copy {
    #[doc(hidden)]
    const CONVERSION: u8;
    #[doc(hidden)]
    type Promoted;
    #[doc(hidden)]
    fn promote(self) -> Self::Promoted;
    /// For hexadecimal.
    #[doc(hidden)]
    fn bits(self) -> u64 {
        0
    }
}

macro_rules! printable {
    ($($($type:ty $(: $unsigned:ty)?),* => $conversion:literal $promoted:ty;)*) => {$($(
        impl Printable for $type {
            const CONVERSION: u8 = $conversion;
            type Promoted = $promoted;

            #[inline(always)]
            fn promote(self) -> $promoted {
                self as $promoted
            }

            $(
                #[inline(always)]
                fn bits(self) -> u64 {
                    self as $unsigned as u64
                }
            )?
        }
    )*)*};
}

printable! {
    i8: u8, i16: u16, i32: u32, i64: u64, isize: usize => b'd' i64;
    u8: u8, u16: u16, u32: u32, u64: u64, usize: usize => b'u' u64;
    f32, f64 => b'g' f64;
}

impl Printable for char {
    const CONVERSION: u8 = b'c';
    type Promoted = i32;

    #[inline(always)]
    fn promote(self) -> i32 {
        (if self.is_ascii() { self } else { '?' }) as i32
    }
}

impl Printable for bool {
    const CONVERSION: u8 = b's';
    type Promoted = *const u8;

    #[inline(always)]
    fn promote(self) -> *const u8 {
        if self { const { c"true".as_ptr().cast() } } else { const { c"false".as_ptr().cast() } }
    }
}

impl<T: Printable> Printable for &T {
    const CONVERSION: u8 = T::CONVERSION;
    type Promoted = T::Promoted;

    #[inline(always)]
    fn promote(self) -> T::Promoted {
        (*self).promote()
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        (*self).bits()
    }
}

/// Each hole is an offset, and the conversion of its argument. The template has `?` there if any will do, `f` after a
/// precision, or `x` or `X`.
pub const fn fill_template<const N: usize>(mut template: [u8; N], mut holes: &[(usize, u8)]) -> [u8; N] {
    while let [(at, conversion), rest @ ..] = holes {
        match (template[*at], *conversion) {
            (b'?', _) => template[*at] = *conversion,
            (b'f', b'g') | (b'x' | b'X', b'd' | b'u') => {}
            _ => panic!("only a float can be printed with a precision, and only an integer in hexadecimal"),
        }
        holes = rest;
    }
    template
}
