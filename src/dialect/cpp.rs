//! C++, as clang writes it for the Itanium ABI.

use super::Dialect;
use crate::{ir::Slot, target::mangling::demangle};

pub const DIALECT: Dialect = Dialect {
    is_stop: |function| {
        let name = demangle(&function.name());
        let is_in_vtables = ["__cxa_pure_virtual", "__cxa_deleted_virtual"].contains(&name.as_str());
        let only_throws = name.starts_with("std::__throw_") && function.has_attribute(Slot::Function, "noreturn");
        only_throws || (function.is_declaration() && (is_in_vtables || name == "std::terminate()"))
    },
    idle: &[
        // A kernel's program never exits.
        "__cxa_atexit",
        // What including `<iostream>` constructs.
        "std::ios_base::Init::Init()",
        // Each virtual destructor has a twin that frees its object. Without a heap nothing can call that.
        "operator delete",
    ],
    allocates: |name| name.contains("operator new"),
    hint_for_undefined: |symbol| {
        let is_runtime = symbol.starts_with("__cxa_") || symbol.starts_with("_Unwind_") || symbol == DYNAMIC_CAST;
        is_runtime.then_some("the device has no exceptions and no C++ runtime")
    },
    ..Dialect::PLAIN
};

/// `i32 (ptr guard)`: whether the caller is the one to initialise a static. It waits while another does.
pub const GUARD_ACQUIRE: &str = "__cxa_guard_acquire";
/// `void (ptr guard)`: the static is initialised. The guard's first byte is then not zero.
pub const GUARD_RELEASE: &str = "__cxa_guard_release";
/// How the symbol starts of the guard of a function's static.
pub const LOCAL_GUARD: &str = "_ZGVZ";

/// `ptr (ptr object, ptr from, ptr to, i64 hint)`, where `from` and `to` are `std::type_info`s.
pub const DYNAMIC_CAST: &str = "__dynamic_cast";
/// How the symbol of a `std::type_info` starts. The rest is the type's name.
pub const TYPE_INFO: &str = "_ZTI";
/// How the symbols start of the vtables of `std::type_info`'s own classes, which only the runtime calls through.
pub const TYPE_INFO_VTABLE: &str = "_ZTVN10__cxxabiv1";
