//! Declarations of the functions in `shim/ir.cpp`.

use std::ffi::{c_char, c_int, c_uint, c_void};

use inkwell::llvm_sys::{LLVMOpcode, prelude::*};

// SAFETY: each declaration repeats the signature of its definition in the shim.
unsafe extern "C" {
    pub fn xe_opcode(value: LLVMValueRef, opcode: *mut LLVMOpcode) -> bool;
    pub fn xe_operand_count(value: LLVMValueRef) -> c_uint;
    pub fn xe_operand(value: LLVMValueRef, index: usize) -> LLVMValueRef;
    pub fn xe_callee(value: LLVMValueRef) -> LLVMValueRef;
    pub fn xe_is_compound_constant(value: LLVMValueRef) -> bool;
    pub fn xe_has_compound_operand(value: LLVMValueRef) -> bool;
    pub fn xe_scalar_type(ty: LLVMTypeRef) -> LLVMTypeRef;
    pub fn xe_address_space(ty: LLVMTypeRef, space: *mut c_uint) -> bool;
    pub fn xe_instruction_count(function: LLVMValueRef) -> usize;
    pub fn xe_list_instructions(
        function: LLVMValueRef,
        context: *mut c_void,
        take: extern "C" fn(*mut c_void, *const LLVMValueRef, usize),
    );

    pub fn xe_set_type(value: LLVMValueRef, ty: LLVMTypeRef);
    pub fn xe_take_name(to: LLVMValueRef, from: LLVMValueRef);
    pub fn xe_replace_operand_uses(old: LLVMValueRef, with: LLVMValueRef);
    pub fn xe_strip_pointer_casts(value: LLVMValueRef) -> LLVMValueRef;
    pub fn xe_operand_number(operand: LLVMUseRef) -> c_uint;
    pub fn xe_known_alignment(pointer: LLVMValueRef, module: LLVMModuleRef) -> u64;
    pub fn xe_signed_range(integer: LLVMValueRef, least: *mut i64, most: *mut i64);
    pub fn xe_loop_exits(
        function: LLVMValueRef,
        list: *mut c_void,
        add: extern "C" fn(*mut c_void, LLVMBasicBlockRef, LLVMValueRef, bool, bool),
    );

    pub fn xe_constant_word(constant: LLVMValueRef, index: c_uint) -> u64;
    pub fn xe_drop_dead_constant_users(constant: LLVMValueRef);
    pub fn xe_expression_as_instruction(expression: LLVMValueRef) -> LLVMValueRef;
    pub fn xe_expression_with_operands(
        expression: LLVMValueRef,
        operands: *mut LLVMValueRef,
        count: usize,
        ty: LLVMTypeRef,
    ) -> LLVMValueRef;

    pub fn xe_opcode_name(instruction: LLVMValueRef) -> *const c_char;
    pub fn xe_cast_is_valid(cast: LLVMValueRef, from: LLVMTypeRef, to: LLVMTypeRef) -> bool;
    pub fn xe_copy_flags_and_metadata(to: LLVMValueRef, from: LLVMValueRef);
    pub fn xe_flags(value: LLVMValueRef) -> c_uint;
    pub fn xe_forbid_reassociation(instruction: LLVMValueRef);
    pub fn xe_drop_poison_flags(instruction: LLVMValueRef);
    pub fn xe_is_trivially_dead(instruction: LLVMValueRef) -> bool;
    pub fn xe_may_write_memory(instruction: LLVMValueRef) -> bool;
    pub fn xe_has_no_unsigned_wrap(gep: LLVMValueRef) -> bool;
    pub fn xe_set_element_type(instruction: LLVMValueRef, ty: LLVMTypeRef);
    pub fn xe_set_callee(call: LLVMValueRef, ty: LLVMTypeRef, callee: LLVMValueRef);
    pub fn xe_has_fixed_size(ty: LLVMTypeRef) -> bool;
    pub fn xe_is_must_tail(call: LLVMValueRef) -> bool;
    pub fn xe_inline_asm_text(assembly: LLVMValueRef) -> *mut c_char;
    pub fn xe_is_intel_asm(assembly: LLVMValueRef) -> bool;
    pub fn xe_inline_asm_constraints(assembly: LLVMValueRef) -> *mut c_char;
    pub fn xe_rmw_operation(rmw: LLVMValueRef) -> *mut c_char;
    pub fn xe_fence_ordering(fence: LLVMValueRef) -> c_uint;
    pub fn xe_sync_scope(atomic: LLVMValueRef) -> *mut c_char;
    pub fn xe_set_sync_scope(atomic: LLVMValueRef, name: *const c_char, length: usize);
    pub fn xe_source_frame(
        instruction: LLVMValueRef,
        depth: c_uint,
        function: *mut *mut c_char,
        file: *mut *mut c_char,
        line: *mut c_uint,
        column: *mut c_uint,
    ) -> bool;
    pub fn xe_artificial_location(block: LLVMBasicBlockRef) -> LLVMMetadataRef;

    pub fn xe_split_block(before: LLVMValueRef, name: *const c_char, move_head: bool) -> LLVMBasicBlockRef;
    pub fn xe_fold_with(instruction: LLVMValueRef, operands: *mut LLVMValueRef, count: usize) -> LLVMValueRef;
    pub fn xe_end_block_at(instruction: LLVMValueRef);
    pub fn xe_use_stand_ins(
        value: LLVMValueRef,
        blocks: *mut LLVMBasicBlockRef,
        stand_ins: *mut LLVMValueRef,
        count: usize,
    );
    pub fn xe_inline_call(
        call: LLVMValueRef,
        on_new_call: extern "C" fn(*mut c_void, LLVMValueRef),
        context: *mut c_void,
    ) -> bool;
    pub fn xe_remove_incoming(phi: LLVMValueRef, index: c_uint);
    pub fn xe_set_incoming_block(phi: LLVMValueRef, index: c_uint, block: LLVMBasicBlockRef);

    pub fn xe_remove_unreachable_blocks(function: LLVMValueRef);
    pub fn xe_clone_function(function: LLVMValueRef) -> LLVMValueRef;
    pub fn xe_function_like(model: LLVMValueRef, ty: LLVMTypeRef) -> LLVMValueRef;
    pub fn xe_move_body(to: LLVMValueRef, from: LLVMValueRef);
    pub fn xe_make_plain_call(invoke: LLVMValueRef);
    pub fn xe_drop_personality(function: LLVMValueRef);
    pub fn xe_delete_body(function: LLVMValueRef);
    pub fn xe_global_like(model: LLVMValueRef, ty: LLVMTypeRef, space: c_uint) -> LLVMValueRef;
    pub fn xe_erase_symbol(symbol: LLVMValueRef);
    pub fn xe_erase_named_metadata(module: LLVMModuleRef, name: *const c_char);
    pub fn xe_copy_global_metadata(to: LLVMValueRef, from: LLVMValueRef);
    pub fn xe_global_metadata(global: LLVMValueRef, kind: *const c_char) -> LLVMValueRef;
    pub fn xe_copy_attributes(to: LLVMValueRef, from: LLVMValueRef, origins: *const c_int, count: usize);
    pub fn xe_intrinsic_overload(intrinsic: LLVMValueRef, ty: LLVMTypeRef, declare: bool) -> LLVMValueRef;
    pub fn xe_intrinsic_base_name(intrinsic: LLVMValueRef) -> *mut c_char;
}
