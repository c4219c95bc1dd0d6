; Each work-item calls one of two functions, which it takes from a table in memory.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@table = addrspace(1) global [2 x ptr] [ptr @negate, ptr @twice_plus_id], align 8

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_func i32 @negate(i32 %x) "referenced-indirectly" {
  %negated = sub i32 0, %x
  ret i32 %negated
}

define spir_func i32 @twice_plus_id(i32 %x) "referenced-indirectly" {
  %wide = call spir_func i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %wide to i32
  %twice = shl i32 %x, 1
  %sum = add i32 %twice, %id
  ret i32 %sum
}

define spir_kernel void @k(ptr addrspace(1) %data) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr i32, ptr addrspace(1) %data, i64 %id
  %x = load i32, ptr addrspace(1) %at, align 4
  %odd = and i32 %x, 1
  %entry = getelementptr ptr, ptr addrspace(1) @table, i32 %odd
  %callee = load ptr, ptr addrspace(1) %entry, align 8
  %result = call spir_func i32 %callee(i32 %x)
  store i32 %result, ptr addrspace(1) %at, align 4
  ret void
}
