//! Types, and the context that makes them.

use std::fmt;

use inkwell::llvm_sys::{LLVMTypeKind, core::*, prelude::*};

use super::{Space, shim::*, take_message};

handle! {
    /// Owns types and constants.
    Context(LLVMContextRef)
}

handle! {
    /// An LLVM type. Equal types are the same handle.
    Type(LLVMTypeRef)
}

/// The classes of type that lowering tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
    /// A floating-point type of more than 64 bits, with their number.
    WideFloat(u32),
    Pointer(Space),
    /// A vector with this fixed number of lanes.
    Vector(u32),
    Array(u64),
    Struct,
    Function,
    /// `target("…")`, as clang writes images, samplers and events.
    TargetExtension,
    /// A label, token, metadata or scalable vector.
    Other,
}

impl<'ir> Context<'ir> {
    pub fn void(self) -> Type<'ir> {
        Type::new(ffi!(LLVMVoidTypeInContext(self.0)))
    }

    pub fn int(self, bits: u32) -> Type<'ir> {
        assert!(bits > 0);
        Type::new(ffi!(LLVMIntTypeInContext(self.0, bits)))
    }

    pub fn half(self) -> Type<'ir> {
        Type::new(ffi!(LLVMHalfTypeInContext(self.0)))
    }

    pub fn bfloat(self) -> Type<'ir> {
        Type::new(ffi!(LLVMBFloatTypeInContext(self.0)))
    }

    pub fn float(self) -> Type<'ir> {
        Type::new(ffi!(LLVMFloatTypeInContext(self.0)))
    }

    pub fn double(self) -> Type<'ir> {
        Type::new(ffi!(LLVMDoubleTypeInContext(self.0)))
    }

    pub fn pointer(self, space: Space) -> Type<'ir> {
        Type::new(ffi!(LLVMPointerTypeInContext(self.0, space.0)))
    }

    pub fn structure(self, fields: &[Type<'ir>], packed: bool) -> Type<'ir> {
        Type::new(ffi!(LLVMStructTypeInContext(self.0, Type::raw_list(fields), fields.len() as u32, packed.into())))
    }
}

impl<'ir> Type<'ir> {
    /// The C API takes lists as mutable pointers, but only reads them.
    pub(super) fn raw_list(types: &[Self]) -> *mut LLVMTypeRef {
        types.as_ptr().cast_mut().cast()
    }

    pub fn context(self) -> Context<'ir> {
        Context::new(ffi!(LLVMGetTypeContext(self.0)))
    }

    #[inline]
    pub fn kind(self) -> TypeKind {
        use LLVMTypeKind::*;
        match ffi!(LLVMGetTypeKind(self.0)) {
            LLVMVoidTypeKind => TypeKind::Void,
            LLVMIntegerTypeKind => TypeKind::Int(ffi!(LLVMGetIntTypeWidth(self.0))),
            LLVMHalfTypeKind => TypeKind::Half,
            LLVMBFloatTypeKind => TypeKind::BFloat,
            LLVMFloatTypeKind => TypeKind::Float,
            LLVMDoubleTypeKind => TypeKind::Double,
            LLVMX86_FP80TypeKind => TypeKind::WideFloat(80),
            LLVMFP128TypeKind | LLVMPPC_FP128TypeKind => TypeKind::WideFloat(128),
            LLVMPointerTypeKind => TypeKind::Pointer(Space(ffi!(LLVMGetPointerAddressSpace(self.0)))),
            LLVMVectorTypeKind => TypeKind::Vector(ffi!(LLVMGetVectorSize(self.0))),
            #[cfg(feature = "llvm16")]
            LLVMArrayTypeKind => TypeKind::Array(ffi!(LLVMGetArrayLength(self.0)).into()),
            #[cfg(not(feature = "llvm16"))]
            LLVMArrayTypeKind => TypeKind::Array(ffi!(LLVMGetArrayLength2(self.0))),
            LLVMStructTypeKind => TypeKind::Struct,
            LLVMFunctionTypeKind => TypeKind::Function,
            LLVMTargetExtTypeKind => TypeKind::TargetExtension,
            _ => TypeKind::Other,
        }
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::Void
    }

    /// Whether the size is a known number. LLVM aborts when asked for that of a scalable vector.
    pub fn is_sized(self) -> bool {
        ffi!(xe_has_fixed_size(self.0))
    }

    /// The width of a scalar integer.
    pub fn int_bits(self) -> Option<u32> {
        if let TypeKind::Int(bits) = self.kind() { Some(bits) } else { None }
    }

    /// The width of a scalar floating-point type.
    pub fn float_bits(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Half | TypeKind::BFloat => Some(16),
            TypeKind::Float => Some(32),
            TypeKind::Double => Some(64),
            TypeKind::WideFloat(bits) => Some(bits),
            _ => None,
        }
    }

    /// The width of an integer, a float or a vector of them.
    pub fn primitive_bits(self) -> Option<u64> {
        let scalar = self.scalar();
        Some(u64::from(scalar.int_bits().or(scalar.float_bits())?) * u64::from(self.lanes().unwrap_or(1)))
    }

    /// Whether this is a scalar pointer.
    pub fn is_pointer(self) -> bool {
        matches!(self.kind(), TypeKind::Pointer(_))
    }

    /// The address space of a pointer or a vector of pointers.
    pub fn space(self) -> Option<Space> {
        let mut space = 0;
        ffi!(xe_address_space(self.0, &mut space)).then_some(Space(space))
    }

    /// This pointer, or vector of pointers, in another address space.
    pub fn in_space(self, space: Space) -> Self {
        self.with_scalar(self.context().pointer(space))
    }

    pub fn lanes(self) -> Option<u32> {
        if let TypeKind::Vector(lanes) = self.kind() { Some(lanes) } else { None }
    }

    /// The element of a vector; any other type itself.
    pub fn scalar(self) -> Self {
        Self::new(ffi!(xe_scalar_type(self.0)))
    }

    /// `scalar`, with as many lanes as this type has.
    pub fn with_scalar(self, scalar: Self) -> Self {
        self.lanes().map_or(scalar, |lanes| scalar.vector(lanes))
    }

    pub fn vector(self, lanes: u32) -> Self {
        assert!(lanes > 0 && self.lanes().is_none());
        Self::new(ffi!(LLVMVectorType(self.0, lanes)))
    }

    pub fn array(self, length: u64) -> Self {
        #[cfg(feature = "llvm16")]
        return Self::new(ffi!(LLVMArrayType(self.0, length.try_into().expect("the length fits LLVM 16's C API"))));
        #[cfg(not(feature = "llvm16"))]
        Self::new(ffi!(LLVMArrayType2(self.0, length)))
    }

    /// The element of a vector or an array.
    pub fn element(self) -> Self {
        assert!(matches!(self.kind(), TypeKind::Vector(_) | TypeKind::Array(_)));
        Self::new(ffi!(LLVMGetElementType(self.0)))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), TypeKind::Struct | TypeKind::Array(_))
    }

    /// How many fields, elements or lanes this type has; 0 for a scalar.
    pub fn member_count(self) -> u64 {
        match self.kind() {
            TypeKind::Struct => ffi!(LLVMCountStructElementTypes(self.0)).into(),
            TypeKind::Array(length) => length,
            TypeKind::Vector(lanes) => lanes.into(),
            _ => 0,
        }
    }

    /// The type of a struct's field, or of any element of an array or vector.
    pub fn member(self, index: u64) -> Self {
        if self.kind() != TypeKind::Struct {
            return self.element();
        }
        assert!(index < self.member_count());
        Self::new(ffi!(LLVMStructGetTypeAtIndex(self.0, index as u32)))
    }

    /// The types that this one is directly made of: fields, the element, or the result and parameters.
    pub fn parts(self) -> Vec<Self> {
        match self.kind() {
            TypeKind::Struct => (0..self.member_count()).map(|index| self.member(index)).collect(),
            TypeKind::Array(_) | TypeKind::Vector(_) => vec![self.element()],
            TypeKind::Function => [self.result()].into_iter().chain(self.parameters()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_packed(self) -> bool {
        self.kind() == TypeKind::Struct && ffi!(LLVMIsPackedStruct(self.0)) != 0
    }

    /// The type of a function that returns this type.
    pub fn function(self, parameters: &[Self]) -> Self {
        self.function_with(parameters, false)
    }

    pub fn function_with(self, parameters: &[Self], variadic: bool) -> Self {
        Self::new(ffi!(LLVMFunctionType(self.0, Self::raw_list(parameters), parameters.len() as u32, variadic.into())))
    }

    /// What a function type returns.
    pub fn result(self) -> Self {
        assert_eq!(self.kind(), TypeKind::Function);
        Self::new(ffi!(LLVMGetReturnType(self.0)))
    }

    pub fn parameters(self) -> Vec<Self> {
        assert_eq!(self.kind(), TypeKind::Function);
        let mut raw = vec![std::ptr::null_mut(); ffi!(LLVMCountParamTypes(self.0)) as usize];
        ffi!(LLVMGetParamTypes(self.0, raw.as_mut_ptr()));
        raw.into_iter().map(Self::new).collect()
    }

    pub fn is_variadic(self) -> bool {
        self.kind() == TypeKind::Function && ffi!(LLVMIsFunctionVarArg(self.0)) != 0
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&take_message(ffi!(LLVMPrintTypeToString(self.0))))
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
