//! The operations of `atomicrmw`.

/// Defines [`RmwOp`] with the name that text IR gives each operation.
macro_rules! rmw_operations {
    ($($variant:ident = $name:literal),* $(,)?) => {
        /// An operation of `atomicrmw`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum RmwOp { $($variant),* }

        impl RmwOp {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

rmw_operations! {
    Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Or = "or", Xor = "xor",
    Max = "max", Min = "min", UMax = "umax", UMin = "umin", Nand = "nand",
    UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
    FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
}

impl RmwOp {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    }

    pub fn is_float(self) -> bool {
        self.name().starts_with('f')
    }
}
