; What each workaround makes of its reproducer. The simulator checks the values, and this that a second run adds nothing.
; DEFINE: %{of} = %S/../../src/passes/workarounds/reproducers

; RUN: %lower xe-avoid-private-nulls %{of}/private-zero.ll | FileCheck %s --check-prefix=ZERO
; ZERO: get_num_groups
; ZERO: load volatile ptr,
; ZERO-NOT: addrspace(4)

; RUN: %lower xe-avoid-private-nulls %{of}/late-null-check.ll | FileCheck %s --check-prefix=TAG
; TAG-LABEL: @is_null(
; TAG: load volatile i8, ptr addrspace(4)
; TAG: ToPrivate
; TAG-LABEL: @k(

; RUN: %lower xe-avoid-global-casts %{of}/constant-cast.ll | FileCheck %s --check-prefix=CAST --implicit-check-not=ToGlobal
; CAST: ToLocal
; CAST: ToPrivate

; RUN: %lower xe-avoid-slot-merging %{of}/merged-alignment.ll | FileCheck %s --check-prefix=SLOT
; SLOT: alloca [17 x i8], align 8
; SLOT-COUNT-2: call void @llvm.lifetime.start
; SLOT-COUNT-2: call void @llvm.lifetime.end
; SLOT-NEXT: ret void

; RUN: %lower xe-avoid-transposed-slots %{of}/straddling-access.ll | FileCheck %s --check-prefix=STRUCT
; RUN: %lower xe-avoid-speculated-inserts %{of}/speculated-insert.ll | FileCheck %s --check-prefix=STRUCT
; STRUCT: alloca { [{{.*}}], i8 }

; RUN: %lower xe-avoid-loop-exits %{of}/loop-exit.ll | FileCheck %s --check-prefix=EXIT
; EXIT: or i1 %stops,
; EXIT: or i1 %is_last,

; RUN: %lower xe-avoid-byte-indices %{of}/byte-index.ll | FileCheck %s --check-prefix=INDEX
; INDEX: add i32 %index,

; RUN: %lower xe-avoid-table-rewrites %{of}/table-rewrite.ll | FileCheck %s --check-prefix=TABLE
; TABLE: @steps = {{.*}} constant { [8 x i32] }

; RUN: %lower xe-avoid-raised-alignment %{of}/raised-alignment.ll | FileCheck %s --check-prefix=ALIGN
; ALIGN: @before = {{.*}} align 4
; ALIGN: @pair = {{.*}} align 8

; RUN: %lower xe-avoid-narrow-atomics %{of}/narrow-atomic.ll | FileCheck %s --check-prefix=ATOMIC
; ATOMIC: [[OLD:%.*]] = call i16 @llvm.genx
; ATOMIC: store volatile i16 [[OLD]]

; RUN: %lower xe-avoid-mixed-divisions %{of}/mixed-division.ll | FileCheck %s --check-prefix=DIVISION
; DIVISION-NOT: srem
; DIVISION: urem

; RUN: %lower xe-avoid-returned-lanes %{of}/returned-lane.ll | FileCheck %s --check-prefix=LANE
; LANE: [[SAME:%.*]] = xor i32 %first,
; LANE-NEXT: ret i32 [[SAME]]

; RUN: %lower xe-avoid-wrapped-dividends %{of}/wrapped-dividend.ll | FileCheck %s --check-prefix=WRAP --implicit-check-not=urem
; WRAP-COUNT-4: udiv
