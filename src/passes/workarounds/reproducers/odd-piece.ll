; SYMPTOM: wrong 1144201745 -2005440939 1 -> 1144201745 -2005440939 1
; SROA cuts the slot into an i8 and an i56. PeepholeTypeLegalizer::cleanupZExtInst then puts only two of the seven
; bytes in each 32-bit half. The call and the generic load delay SROA until after the passes that would mend that.
target triple = "spirv64"

define internal spir_func i32 @third(ptr %unused, ptr addrspace(1) %out) noinline {
  %third = getelementptr i32, ptr addrspace(1) %out, i64 2
  %number = ptrtoint ptr addrspace(1) %third to i64
  %bits = load volatile i32, ptr addrspace(1) %third
  %never = lshr i32 %bits, 31
  %wide = zext i32 %never to i64
  %address = add i64 %number, %wide
  %generic = inttoptr i64 %address to ptr addrspace(4)
  %value = load volatile i32, ptr addrspace(4) %generic
  ret i32 %value
}

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %slot = alloca [8 x i8], align 8
  %is_whole = call spir_func i32 @third(ptr %slot, ptr addrspace(1) %out)
  %takes_all = icmp ne i32 %is_whole, 0
  br i1 %takes_all, label %all, label %byte

all:
  %old = load volatile i64, ptr addrspace(1) %out
  store i64 %old, ptr %slot
  br label %end

byte:
  %again = call spir_func i32 @third(ptr %slot, ptr addrspace(1) %out)
  %is_zero = icmp eq i32 %again, 0
  br i1 %is_zero, label %zero, label %one

zero:
  store volatile i32 0, ptr addrspace(1) %out
  store i8 0, ptr %slot
  store volatile i16 0, ptr addrspace(1) %out
  br label %end

one:
  store i8 1, ptr %slot
  store volatile i8 1, ptr addrspace(1) %out
  br label %end

end:
  %word = load i64, ptr %slot
  store i64 %word, ptr addrspace(1) %out
  ret void
}
