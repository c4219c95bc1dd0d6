; SYMPTOM: no-build
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %one, ptr addrspace(1) %other, i32 %n) {
entry:
  %is_long = icmp sgt i32 %n, 9
  %start = select i1 %is_long, ptr addrspace(1) %one, ptr addrspace(1) %other
  br label %loop
loop:
  %at = phi ptr addrspace(1) [%start, %entry], [%next, %loop]
  %left = phi i32 [%n, %entry], [%fewer, %loop]
  %x = load i32, ptr addrspace(1) %at
  %after = getelementptr i32, ptr addrspace(1) %at, i64 1
  %y = load i32, ptr addrspace(1) %after
  %rises = icmp slt i32 %x, %y
  %next = select i1 %rises, ptr addrspace(1) %after, ptr addrspace(1) %at
  %fewer = sub i32 %left, 1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %end, label %loop
end:
  store i32 %y, ptr addrspace(1) %out
  ret void
}

; xelower avoids this fault only in host code.
!xelower.host_code = !{!0}
!0 = !{}
