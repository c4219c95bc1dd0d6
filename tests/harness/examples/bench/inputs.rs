//! For each pass, a module of any size that is full of its kind of work.
//!
//! A kernel is a chain of steps. A step reads the `i32` `%in` and defines `%out`, and `$` in its
//! text becomes a number of its own.

const TRANSLATION: &str = "xe-mark-kernels,xe-translate,xe-retarget-barriers,xe-retarget-warps";

pub struct Workload {
    pub pass: &'static str,
    pub evidence: Evidence,
    declarations: &'static str,
    /// A function that each step has for itself.
    helper: &'static str,
    step: &'static str,
}

/// How to tell that the pass did its work.
pub enum Evidence {
    Removes(&'static str),
    Adds(&'static str),
    Warns,
}

impl Workload {
    pub fn module(&self, kernels: usize, steps: usize) -> String {
        let (triple, buffer, tile) = match self.pass {
            "xe-retarget" => ("x86_64-unknown-linux-gnu", "ptr %g", "ptr %l"),
            TRANSLATION => ("nvptx64-nvidia-cuda", "ptr %g", "ptr %l"),
            _ => ("spirv64", "ptr addrspace(1) %g", "ptr addrspace(3) %l"),
        };
        let mut text = format!("target triple = \"{triple}\"\n{}\n", self.declarations);
        for kernel in 0..kernels {
            let numbers = kernel * steps..(kernel + 1) * steps;
            text += &format!("define spir_kernel void @k{kernel}({buffer}, {tile}, i32 %v{}) {{\n", numbers.start);
            for number in numbers.clone() {
                let step = self.step.replace("%in", "%v$").replace("%out", &format!("%v{}", number + 1));
                text += &(step.replace('$', &number.to_string()) + "\n");
            }
            text += &format!("store i32 %v{}, {buffer}\nret void\n}}\n", numbers.end);
            text.extend(numbers.map(|number| self.helper.replace('$', &number.to_string()) + "\n"));
        }
        text
    }
}

pub const WORKLOADS: [Workload; 14] = [
    Workload {
        pass: TRANSLATION,
        evidence: Evidence::Removes("llvm.nvvm"),
        declarations: "declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32)",
        helper: "",
        step: "%low$ = call i32 asm \"brev.b32 \\240, \\241;\", \"=r,r\"(i32 %in)
            %out = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 255, i32 %low$, i32 1, i32 31)",
    },
    Workload {
        pass: "xe-retarget-convergence,xe-retarget-barriers",
        evidence: Evidence::Adds("joined"),
        declarations: "declare void @_Z7barrierj(i32)",
        helper: "",
        step: "%ticket$ = atomicrmw add ptr addrspace(1) %g, i32 %in monotonic
            %odd$ = trunc i32 %ticket$ to i1
            br i1 %odd$, label %left$, label %right$
            left$:
              call void @_Z7barrierj(i32 1)
              br label %met$
            right$:
              call void @_Z7barrierj(i32 1)
              br label %met$
            met$:
              %out = phi i32 [ %in, %left$ ], [ %ticket$, %right$ ]",
    },
    Workload {
        pass: "xe-retarget",
        evidence: Evidence::Adds("addrspace(4)"),
        declarations: "declare void @llvm.trap()",
        helper: "@table$ = internal constant [2 x i32] [i32 $, i32 7]
            define internal fastcc i32 @lookup$(ptr %p, i32 %n) {
              %fits = icmp ult i32 %n, 2
              br i1 %fits, label %read, label %panic
            read:
              %entry = getelementptr i32, ptr @table$, i32 %n
              %x = load i32, ptr %entry
              store i32 %x, ptr %p
              ret i32 %x
            panic:
              call void @llvm.trap()
              unreachable
            }",
        step: "%p$ = getelementptr i32, ptr %g, i32 %in
            %out = call fastcc i32 @lookup$(ptr %p$, i32 %in)",
    },
    Workload {
        pass: "xe-kernel-abi",
        evidence: Evidence::Adds("byval"),
        declarations: "",
        helper: "define spir_kernel void @called$(ptr addrspace(4) %p, { i32, i64 } %pair) {
              %x = extractvalue { i32, i64 } %pair, 0
              store i32 %x, ptr addrspace(4) %p
              ret void
            }",
        step: "%p$ = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
            %pair$ = insertvalue { i32, i64 } zeroinitializer, i32 %in, 0
            call spir_func void @called$(ptr addrspace(4) %p$, { i32, i64 } %pair$)
            %out = load i32, ptr addrspace(1) %g",
    },
    Workload {
        pass: "igc-lower-byval-attribute",
        evidence: Evidence::Adds("llvm.memcpy"),
        declarations: "",
        helper: "define internal spir_func i32 @swap$(ptr byval([8 x i32]) %p) {
              %x = load i32, ptr %p
              store i32 $, ptr %p
              ret i32 %x
            }",
        step: "%slot$ = alloca [8 x i32]
            store i32 %in, ptr %slot$
            %x$ = call spir_func i32 @swap$(ptr byval([8 x i32]) %slot$)
            %out = call spir_func i32 @swap$(ptr byval([8 x i32]) %slot$)",
    },
    Workload {
        pass: "xe-expand-builtins",
        evidence: Evidence::Adds("atomicrmw"),
        declarations: "declare spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1), i32)
            declare spir_func i32 @_Z14atomic_cmpxchgPU3AS3Viii(ptr addrspace(3), i32, i32)
            declare spir_func i32 @memcmp(ptr addrspace(4), ptr addrspace(4), i64)",
        helper: "",
        step: "%x$ = call spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1) %g, i32 %in)
            %y$ = call spir_func i32 @_Z14atomic_cmpxchgPU3AS3Viii(ptr addrspace(3) %l, i32 %x$, i32 1)
            %n$ = zext i32 %y$ to i64
            %p$ = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
            %q$ = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
            %out = call spir_func i32 @memcmp(ptr addrspace(4) %p$, ptr addrspace(4) %q$, i64 %n$)",
    },
    Workload {
        pass: "xe-infer-address-spaces",
        evidence: Evidence::Removes("load i32, ptr addrspace(4)"),
        declarations: "",
        helper: "define internal spir_func i32 @read$(ptr addrspace(4) %p, i32 %n) {
              %entry = getelementptr i32, ptr addrspace(4) %p, i32 %n
              %x = load i32, ptr addrspace(4) %entry
              ret i32 %x
            }",
        step: "%p$ = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
            %q$ = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
            %x$ = call spir_func i32 @read$(ptr addrspace(4) %p$, i32 %in)
            %out = call spir_func i32 @read$(ptr addrspace(4) %q$, i32 %x$)",
    },
    Workload {
        pass: "xe-lower-atomics",
        evidence: Evidence::Removes("= atomicrmw"),
        declarations: "",
        helper: "",
        step: "%x$ = atomicrmw add ptr addrspace(1) %g, i32 %in seq_cst
            %byte$ = trunc i32 %x$ to i8
            %y$ = atomicrmw nand ptr addrspace(1) %g, i8 %byte$ monotonic
            %wide$ = zext i8 %y$ to i64
            %z$ = atomicrmw add ptr addrspace(3) %l, i64 %wide$ monotonic
            %out = trunc i64 %z$ to i32",
    },
    Workload {
        pass: "igc-resolve-atomics",
        evidence: Evidence::Removes("@__builtin_IB_atomic"),
        declarations: "declare spir_func i32 @__builtin_IB_atomic_add_global_i32(ptr addrspace(1), i32)
            declare spir_func i32 @__builtin_IB_atomic_xchg_local_i32(ptr addrspace(3), i32)
            declare spir_func ptr addrspace(3) @__builtin_IB_get_local_lock()",
        helper: "define internal spir_func i32 @take$(i32 %n) {
              %lock = call spir_func ptr addrspace(3) @__builtin_IB_get_local_lock()
              %x = call spir_func i32 @__builtin_IB_atomic_xchg_local_i32(ptr addrspace(3) %lock, i32 %n)
              ret i32 %x
            }",
        step: "%x$ = call spir_func i32 @take$(i32 %in)
            %out = call spir_func i32 @__builtin_IB_atomic_add_global_i32(ptr addrspace(1) %g, i32 %x$)",
    },
    Workload {
        pass: "igc-image-sampler-resolution",
        evidence: Evidence::Removes("call spir_func i64 @__builtin_IB_get_"),
        declarations: "declare spir_func ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1), ptr addrspace(2))
            declare spir_func i64 @__builtin_IB_get_image(ptr addrspace(1))
            declare spir_func i64 @__builtin_IB_get_sampler(ptr addrspace(1))",
        helper: "",
        step: "%s$ = inttoptr i32 %in to ptr addrspace(2)
            %a$ = call spir_func ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1) %g, ptr addrspace(2) %s$)
            %b$ = call spir_func ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1) %g, ptr addrspace(2) null)
            %odd$ = trunc i32 %in to i1
            %pair$ = select i1 %odd$, ptr addrspace(1) %a$, ptr addrspace(1) %b$
            %x$ = call spir_func i64 @__builtin_IB_get_image(ptr addrspace(1) %pair$)
            %y$ = call spir_func i64 @__builtin_IB_get_sampler(ptr addrspace(1) %pair$)
            %sum$ = add i64 %x$, %y$
            %out = trunc i64 %sum$ to i32",
    },
    Workload {
        pass: "xe-legalize",
        evidence: Evidence::Removes("mul i128"),
        declarations: "declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)",
        helper: "",
        step: "%wide$ = sext i32 %in to i128
            %square$ = mul i128 %wide$, %wide$
            %high$ = lshr i128 %square$, 50
            %odd$ = trunc i128 %high$ to i24
            %next$ = add i24 %odd$, 1
            %x$ = sext i24 %next$ to i32
            %pair$ = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x$, i32 %in)
            %over$ = extractvalue { i32, i1 } %pair$, 1
            %out = select i1 %over$, i32 %x$, i32 %in",
    },
    Workload {
        pass: "xe-check",
        evidence: Evidence::Warns,
        declarations: "declare spir_func void @_Z7barrierj(i32)",
        helper: "define internal spir_func i32 @wait$(ptr addrspace(3) %p, i32 %n) {
              store i32 %n, ptr addrspace(3) %p
              call spir_func void @_Z7barrierj(i32 0)
              %x = load i32, ptr addrspace(3) %p
              ret i32 %x
            }",
        step: "%out = call spir_func i32 @wait$(ptr addrspace(3) %l, i32 %in)",
    },
    Workload {
        pass: "xe-legalize-division",
        evidence: Evidence::Adds("llvm.fma"),
        declarations: "",
        helper: "",
        step: "%x$ = bitcast i32 %in to float
            %quotient$ = fdiv float 3.0, %x$
            %out = bitcast float %quotient$ to i32",
    },
    Workload {
        pass: "xe-avoid-float-rewrites",
        evidence: Evidence::Adds("get_num_groups"),
        declarations: "",
        helper: "",
        step: "%x$ = load float, ptr addrspace(1) %g
            %sum$ = fadd float %x$, 1.0
            %grew$ = fcmp ogt float %sum$, $.5
            %chosen$ = select i1 %grew$, float %x$, float -0.0
            store float %chosen$, ptr addrspace(1) %g
            %out = bitcast float %chosen$ to i32",
    },
];
