//! The public rebuilder.

use inkwell::{
    context::Context,
    values::{AnyValue, BasicValueEnum, FunctionValue},
};
use xelower::rebuild::{Rebuilt, replace_chain, with_operands};

use crate::parse;

fn parameter<'ctx>(function: FunctionValue<'ctx>, name: &str) -> BasicValueEnum<'ctx> {
    function.get_param_iter().find(|parameter| parameter.get_name().to_str() == Ok(name)).unwrap()
}

const PARAMETERS: &str = "i1 %c, i8 %b, i32 %i, i64 %l, float %f, double %d,
    ptr addrspace(1) %global, ptr addrspace(3) %local, ptr addrspace(4) %generic,
    <2 x i1> %c2, <4 x i1> %c4, <2 x i32> %i2, <3 x i32> %i3, <4 x i32> %i4, <8 x i16> %s8, <4 x i64> %l4,
    <2 x float> %f2, <4 x float> %f4, { i32, i32 } %ints, { i32, float } %mixed,
    <2 x ptr addrspace(4)> %generic2, <2 x ptr addrspace(1)> %global2, <4 x ptr addrspace(3)> %local4";

/// Rebuilds `instruction` on the named parameters, and describes the outcome.
fn rebuilt(instruction: &str, operands: &str) -> String {
    let context = Context::create();
    let text = format!("declare void @g(i32)\ndefine void @f({PARAMETERS}) {{\n{instruction}\nret void\n}}");
    let module = parse(&context, &text);
    let function = module.get_function("f").unwrap();
    let original = function.get_first_basic_block().unwrap().get_first_instruction().unwrap();
    let operands: Vec<_> = operands.split(' ').map(|name| parameter(function, name)).collect();
    let before = module.to_string();
    match with_operands(original, &operands) {
        Ok(Rebuilt::New(new)) => {
            assert!(new.get_parent().is_none());
            let builder = context.create_builder();
            builder.position_before(&original);
            builder.insert_instruction(&new, None);
            module.verify().unwrap_or_else(|error| panic!("{error}"));
            new.print_to_string().to_string().rsplit(" = ").next().unwrap().trim().to_owned()
        }
        Ok(Rebuilt::UseOperand(operand)) => format!("use {}", operand.get_name().to_string_lossy()),
        Err(error) => {
            assert_eq!(module.to_string(), before);
            error.to_string()
        }
    }
}

/// Each case is an instruction, `on` its new operands, and on the next line the outcome.
fn cases(text: &str) -> Vec<(String, &str)> {
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let outcome = |line: &str| line.rsplit_once(" on ").map(|(instruction, operands)| rebuilt(instruction, operands));
    lines.chunks(2).map(|pair| (outcome(pair[0]).unwrap(), pair[1])).collect()
}

#[test]
fn instructions_get_their_new_result_type_and_keep_the_rest() {
    let text = r#"
        add nuw nsw i32 %i, %i on i4 i4
            add nuw nsw <4 x i32> %i4, %i4
        add nuw i32 %i, %i on b b
            add i8 %b, %b
        fmul fast float %f, %f on d d
            fmul fast double %d, %d
        fneg nnan float %f on f2
            fneg nnan <2 x float> %f2
        freeze i32 %i on f2
            freeze <2 x float> %f2
        icmp ult ptr addrspace(4) %generic, null on global2 global2
            icmp ult <2 x ptr addrspace(1)> %global2, %global2
        fcmp olt float %f, %f on f4 f4
            fcmp olt <4 x float> %f4, %f4
        select i1 %c, i32 %i, i32 %i on c2 f2 f2
            select <2 x i1> %c2, <2 x float> %f2, <2 x float> %f2
        getelementptr inbounds i32, ptr addrspace(4) %generic, i64 %l on local i4
            getelementptr inbounds i32, ptr addrspace(3) %local, <4 x i32> %i4
        load atomic i32, ptr addrspace(4) %generic syncscope("agent") acquire, align 8, !nontemporal !{i32 1} on local
            load atomic i32, ptr addrspace(3) %local syncscope("agent") acquire, align 8, !nontemporal !0
        store volatile i32 %i, ptr addrspace(4) %generic, align 2 on f global
            store volatile float %f, ptr addrspace(1) %global, align 2
        atomicrmw umax ptr addrspace(4) %generic, i32 %i release, align 8 on local l
            atomicrmw umax ptr addrspace(3) %local, i64 %l release, align 8
        cmpxchg weak ptr addrspace(4) %generic, i64 %l, i64 %l acq_rel monotonic on global i i
            cmpxchg weak ptr addrspace(1) %global, i32 %i, i32 %i acq_rel monotonic, align 8
        trunc nuw i32 %i to i8 on l4
            trunc <4 x i64> %l4 to <4 x i8>
        sitofp i32 %i to float on i2
            sitofp <2 x i32> %i2 to <2 x float>
        ptrtoint ptr addrspace(4) %generic to i64 on local4
            ptrtoint <4 x ptr addrspace(3)> %local4 to <4 x i64>
        bitcast <2 x i32> %i2 to i64 on i4
            bitcast <4 x i32> %i4 to <2 x i64>
        bitcast <4 x i32> %i4 to <2 x i64> on s8
            bitcast <8 x i16> %s8 to <2 x i64>
        bitcast ptr addrspace(4) %generic to ptr addrspace(4) on local
            bitcast ptr addrspace(3) %local to ptr addrspace(3)
        addrspacecast ptr addrspace(3) %local to ptr addrspace(4) on global2
            addrspacecast <2 x ptr addrspace(1)> %global2 to <2 x ptr addrspace(4)>
        addrspacecast ptr addrspace(4) %generic to ptr addrspace(1) on global
            use global
        zext i8 %b to i32 on i
            use i
        extractelement <2 x i32> %i2, i32 %i on f4 b
            extractelement <4 x float> %f4, i8 %b
        insertelement <2 x i32> %i2, i32 %i, i32 %i on f4 f i
            insertelement <4 x float> %f4, float %f, i32 %i
        shufflevector <2 x i32> %i2, <2 x i32> %i2, <1 x i32> <i32 3> on f2 f2
            shufflevector <2 x float> %f2, <2 x float> %f2, <1 x i32> <i32 3>
        insertvalue { i32, i32 } %ints, i32 %i, 1 on mixed f
            insertvalue { i32, float } %mixed, float %f, 1
        extractvalue { i32, i32 } %ints, 1 on mixed
            extractvalue { i32, float } %mixed, 1
        tail call void @g(i32 noundef 1) [ "tag"(i8 %b) ] on i
            tail call void @g(i32 noundef %i) [ "tag"(i8 %b) ]
        call <2 x i32> @llvm.masked.gather(<2 x ptr addrspace(4)> align 4 %generic2, <2 x i1> %c2, <2 x i32> %i2) on local4 c4 f4
            call <4 x float> @llvm.masked.gather.v4f32.v4p3(<4 x ptr addrspace(3)> align 4 %local4, <4 x i1> %c4, <4 x float> %f4)
        call void @llvm.masked.scatter(<2 x i32> %i2, <2 x ptr addrspace(4)> align 4 %generic2, <2 x i1> %c2) on i2 global2 c2
            call void @llvm.masked.scatter.v2i32.v2p1(<2 x i32> %i2, <2 x ptr addrspace(1)> align 4 %global2, <2 x i1> %c2)
        call { i32, i1 } @llvm.sadd.with.overflow(i32 %i, i32 %i) on l4 l4
            call { <4 x i64>, <4 x i1> } @llvm.sadd.with.overflow.v4i64(<4 x i64> %l4, <4 x i64> %l4)
        call i32 @llvm.ctpop(i32 %i), !range !{i32 0, i32 33} on l
            call i64 @llvm.ctpop.i64(i64 %l)
        call i32 @llvm.vector.reduce.add(<2 x i32> %i2) on l4
            call i64 @llvm.vector.reduce.add.v4i64(<4 x i64> %l4)
        call <2 x i32> @llvm.fptosi.sat(<2 x float> %f2) on f4
            call <4 x i32> @llvm.fptosi.sat.v4i32.v4f32(<4 x float> %f4)"#;
    cases(text).iter().for_each(|(outcome, expected)| assert_eq!(outcome, expected));
}

#[test]
fn what_does_not_fit_is_refused_before_anything_is_built() {
    let text = "
        add i32 %i, %i on i l
            `add`: it has no form
        add i32 %i, %i on i
            `add`: it takes 2 operands, not 1
        select i1 %c, i32 %i, i32 %i on c i f
            `select`
        trunc i64 %l to i32 on b
            `trunc`
        bitcast <2 x i32> %i2 to i64 on i3
            `bitcast`
        addrspacecast ptr addrspace(4) %generic to ptr addrspace(1) on local
            `addrspacecast`
        getelementptr { i32, i32 }, ptr addrspace(4) %generic, i64 0, i32 1 on global l i
            `getelementptr`
        call void @g(i32 %i) on l
            `call`
        call void @g(i32 %i) on i global
            `call`: it takes 1 operands, not 2
        call i32 @llvm.ctlz(i32 %i, i1 false) on l c
            `call`
        va_arg ptr addrspace(4) %generic, i32 on global
            `va_arg`: this opcode is not supported";
    for (outcome, expected) in cases(text) {
        assert!(outcome.starts_with(&format!("cannot rebuild {expected}")), "{outcome}");
    }
}

/// Replaces `%old` with `%new` in a loop whose body is `step`.
fn chain(old: &str, new: &str, step: &str) -> Result<String, String> {
    let context = Context::create();
    let text = format!(
        "declare void @keep({old})
         define void @f({old} %old, {new} %new, i1 %again) {{
         entry:
           br label %loop
         loop:
           %current = phi {old} [ %old, %entry ], [ %next, %loop ]
           {step}
           br i1 %again, label %loop, label %done
         done:
           ret void
         }}"
    );
    let module = parse(&context, &text);
    let (function, before) = (module.get_function("f").unwrap(), module.to_string());
    let outcome = replace_chain(parameter(function, "old"), parameter(function, "new"));
    module.verify().unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(outcome.is_err(), module.to_string() == before);
    outcome.map(|()| module.to_string()).map_err(|error| error.to_string())
}

#[test]
fn a_chain_goes_round_a_cycle_and_casts_back_where_it_must() {
    let step = "%next = getelementptr i8, ptr addrspace(4) %current, i64 1
                store ptr addrspace(4) %current, ptr addrspace(4) %next";
    let text = chain("ptr addrspace(4)", "ptr addrspace(1)", step).unwrap();
    assert!(text.contains("phi ptr addrspace(1) [ %new, %entry ], [ %next, %loop ]"), "{text}");
    assert!(text.contains("%0 = addrspacecast ptr addrspace(1) %current to ptr addrspace(4)"), "{text}");
    assert!(text.contains("store ptr addrspace(4) %0, ptr addrspace(1) %next"), "{text}");

    let step = "%next = select i1 %again, double %current, double 1.0\ncall void @keep(double %next)";
    let text = chain("double", "i64", step).unwrap();
    assert!(text.contains("select i1 %again, i64 %current, i64 4607182418800017408"), "{text}");
    assert!(text.contains("bitcast i64 %next to double"), "{text}");
}

#[test]
fn a_chain_between_named_spaces_works_only_if_no_cast_back_is_needed() {
    let step = "%next = getelementptr i8, ptr addrspace(1) %current, i64 1\nstore i8 0, ptr addrspace(1) %next";
    let to_local = |step: &str| chain("ptr addrspace(1)", "ptr addrspace(3)", step);
    assert!(to_local(step).unwrap().contains("store i8 0, ptr addrspace(3) %next"));
    let escaping = format!("{step}\ncall void @keep(ptr addrspace(1) %next)");
    assert!(to_local(&escaping).unwrap_err().contains("a `call` needs"));
}

#[test]
fn genisa_offers_get_buffer_ptr() {
    let context = Context::create();
    let module = context.create_module("test");
    assert_eq!(xelower::genisa::get_buffer_ptr(&module, 3), xelower::genisa::get_buffer_ptr(&module, 3));
    assert!(module.to_string().contains("declare ptr addrspace(3) @llvm.genx.GenISA.GetBufferPtr.p3(i32, i32)"));
}
