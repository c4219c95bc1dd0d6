; What each workaround makes of its reproducer. The simulator checks the values, and this that a second run adds nothing.
; DEFINE: %{of} = %S/../../src/passes/workarounds/reproducers

; RUN: %lower xe-avoid-private-nulls %{of}/private-zero.ll | FileCheck %s --check-prefix=ZERO
; ZERO: get_num_groups
; ZERO: load volatile ptr,
; ZERO-NOT: addrspace(4)

; RUN: %lower xe-avoid-private-nulls %{of}/narrowed-null.ll | FileCheck %s --check-prefix=TAG
; TAG: load volatile i8, ptr addrspace(4)

; RUN: %lower xe-avoid-moved-casts %{of}/retyped-select.ll | FileCheck %s --check-prefix=HIDDEN
; HIDDEN: [[MOVED:%.*]] = getelementptr i8, ptr %first, i64 [[NOUGHT:%.*]]
; HIDDEN-NEXT: addrspacecast ptr [[MOVED]]
; HIDDEN-NEXT: ptrtoint
; HIDDEN-NEXT: add i64 %{{.*}}, [[NOUGHT]]

; RUN: %lower xe-avoid-last-groups %{of}/last-group.ll | FileCheck %s --check-prefix=LAST
; LAST-LABEL: @id(
; LAST-NOT: get_global_id
; LAST-LABEL: @k(
; LAST-NEXT: get_global_id

; RUN: %lower xe-avoid-split-barriers %{of}/split-barrier.ll | FileCheck %s --check-prefix=SPLIT --implicit-check-not=INTEL
; SPLIT: @_Z21__spirv_MemoryBarrierii(i32 2, i32 260)
; SPLIT-NEXT: @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 258)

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
; STRUCT: alloca [1 x { [{{.*}}], i8 }]

; RUN: %lower xe-avoid-guarded-poison %{of}/guarded-shift.ll | FileCheck %s --check-prefix=SHIFT
; RUN: %lower xe-avoid-guarded-poison %{of}/guarded-lane.ll | FileCheck %s --check-prefix=SHIFT
; SHIFT: [[SMALL:%.*]] = and i32 %n, {{31|3}}
; SHIFT-NEXT: %value = {{.*}} [[SMALL]]

; RUN: %lower xe-avoid-guarded-poison %{of}/guarded-conversion.ll | FileCheck %s --check-prefix=CONVERSION
; CONVERSION: [[BITS:%.*]] = xor i32
; CONVERSION-NEXT: [[FLOAT:%.*]] = bitcast i32 [[BITS]] to float
; CONVERSION-NEXT: fptosi float [[FLOAT]]

; RUN: %lower xe-avoid-loop-exits %{of}/loop-exit.ll | FileCheck %s --check-prefix=EXIT
; EXIT: or i1 %stops,
; EXIT: or i1 %is_last,

; RUN: %lower xe-avoid-shared-exits %{of}/shared-exit.ll | FileCheck %s --check-prefix=SHARED
; SHARED-COUNT-2: call spir_func void @llvm.genx.GenISA.dummyInst()
; SHARED: phi i32 [ %trip, %own_exit{{.*}} ], [ 255, %own_exit{{.*}} ], [ %other, %second ]

; RUN: %lower xe-avoid-misaligned-accesses %{of}/odd-store.ll | FileCheck %s --check-prefix=ODD
; ODD: [[MOVED:%.*]] = getelementptr i8, ptr %odd, i32 %
; ODD-NEXT: load volatile i64, ptr [[MOVED]]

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

; RUN: %lower xe-avoid-odd-pieces %{of}/odd-piece.ll | FileCheck %s --check-prefix=PIECES
; PIECES-LABEL: end:
; PIECES-COUNT-2: load i16
; PIECES: load i32

; RUN: %lower xe-avoid-struct-slots %{of}/constant-field.ll | FileCheck %s --check-prefix=BYTES
; BYTES: alloca [1 x { [20 x i8], i8 }]

; RUN: %lower xe-avoid-chosen-nulls %{of}/chosen-null.ll | FileCheck %s --check-prefix=NULL
; NULL: [[MOVED:%.*]] = getelementptr i8, ptr %option, i32 %
; NULL: %field = getelementptr inbounds i8, ptr [[MOVED]], i64 8

; RUN: %lower xe-avoid-hoisted-loads %{of}/hoisted-load.ll | FileCheck %s --check-prefix=HOIST
; HOIST: [[MOVED:%.*]] = getelementptr i8, ptr addrspace(1) %chosen, i32 %
; HOIST-NEXT: %value = load i32, ptr addrspace(1) [[MOVED]]

; RUN: %lower xe-avoid-stale-loads %{of}/stale-load.ll | FileCheck %s --check-prefix=STALE
; STALE: %count = load i32, ptr addrspace(1) %last
; STALE: [[CHOSEN:%.*]] = select i1 %{{.*}}, ptr addrspace(1) null, ptr addrspace(1) %second
; STALE-NEXT: %value = load i32, ptr addrspace(1) [[CHOSEN]]

; RUN: %lower xe-avoid-thread-numbers %{of}/thread-number.ll | FileCheck %s --check-prefix=THREAD
; THREAD-LABEL: @k(
; THREAD-NEXT: alloca
; THREAD-NEXT: store volatile

; RUN: %lower xe-avoid-misaligned-accesses %{of}/inner-load.ll | FileCheck %s --check-prefix=INNER
; INNER: %second = load i32
; INNER: %between = load volatile i32

; RUN: %lower xe-avoid-overflow-tests %{of}/overflow-phi.ll | FileCheck %s --check-prefix=OVERFLOW
; OVERFLOW: [[SAME:%.*]] = xor i64 %exact,
; OVERFLOW-NEXT: %overflows = icmp ugt i64 [[SAME]], 4294967295

; RUN: %lower xe-avoid-folded-negations %{of}/folded-negation.ll | FileCheck %s --check-prefix=NEGATION
; NEGATION: [[SAME:%.*]] = xor i16 %negated,
; NEGATION-NEXT: icmp sgt i16 [[SAME]], %five
