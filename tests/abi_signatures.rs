//! The classifier and its helpers against clang-22, on seeded signatures; and the cases where the two differ.

use std::{fmt::Write, ops::RangeInclusive};

use xelower::{
    abi::{Abi, Class, Float, Kind, Signature, Type},
    inkwell::{
        attributes::{Attribute, AttributeLoc},
        context::Context,
        memory_buffer::MemoryBuffer,
        module::Module,
        targets::TargetData,
        types::BasicTypeEnum,
        values::FunctionValue,
    },
};
use xelower_harness::{Result, Rng, Tool};

const SIGNATURES_PER_LANGUAGE: usize = 400;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Hip,
    OpenCl,
    C,
}

impl Language {
    fn abi(self) -> Abi {
        if self == Self::Hip { Abi::HIP } else { Abi::OPENCL }
    }

    fn compile<'ctx>(self, context: &'ctx Context, source: &str) -> Result<Module<'ctx>> {
        let flags = match self {
            Self::Hip => "-x hip --cuda-device-only --offload=spirv64 -nogpulib -nogpuinc",
            Self::OpenCl => "-x cl -cl-std=CL2.0 -target spirv64",
            Self::C => "-x c -std=c23 -target spirv64",
        };
        let clang = Tool::new("clang-22").args(flags.split(' ')).args(["-w", "-S", "-emit-llvm", "-o", "-", "-"]);
        let text = clang.stdin(source).run()?.text() + "\0";
        let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "clang");
        Ok(context.create_module_from_ir(buffer).expect("clang writes valid IR"))
    }

    fn define(self, is_kernel: bool, result: &str, name: &str, arguments: &[&str]) -> String {
        let qualifier = match (self, is_kernel) {
            (Self::Hip, true) => "extern \"C\" __attribute__((global))",
            (Self::Hip, false) => "extern \"C\" __attribute__((device))",
            (Self::OpenCl, true) => "kernel",
            (Self::C, true) => "__attribute__((device_kernel))",
            (_, false) => "",
        };
        let parameters: Vec<_> = arguments.iter().enumerate().map(|(index, ty)| format!("{ty} a{index}")).collect();
        format!("{qualifier} {result} {name}({}) {{ __builtin_unreachable(); }}\n", parameters.join(", "))
    }
}

/// Makes types at random, each as a `typedef` and as a [`Type`].
struct Generator {
    rng: Rng,
    language: Language,
    source: String,
    types: usize,
}

/// Where a type is used, which limits what OpenCL C allows and where clang departs from the rules.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Result,
    Argument,
    KernelArgument,
    KernelField,
    Field,
}

type Named = (String, Type);

impl Generator {
    /// Names a type, and has clang confirm its layout.
    fn typedef(&mut self, before: &str, after: &str, ty: Type) -> Named {
        self.types += 1;
        let (name, size, align) = (format!("T{}", self.types), ty.size(), ty.align());
        let assertion = format!("_Static_assert(sizeof({name}) == {size} && __alignof__({name}) == {align}, \"\");");
        writeln!(self.source, "typedef {before} {name}{after}; {assertion}").unwrap();
        (name, ty)
    }

    fn number(&mut self) -> Named {
        let half = if self.language == Language::OpenCl { "half" } else { "_Float16" };
        let numbers = [
            ("char", Type::signed(8)),
            ("unsigned char", Type::unsigned(8)),
            ("short", Type::signed(16)),
            ("unsigned short", Type::unsigned(16)),
            ("int", Type::signed(32)),
            ("unsigned", Type::unsigned(32)),
            ("long", Type::signed(64)),
            (half, Type::float(Float::Half)),
            ("float", Type::float(Float::Single)),
            ("double", Type::float(Float::Double)),
        ];
        self.rng.choice(numbers).map(|(name, ty)| (name.to_owned(), ty)).unwrap()
    }

    fn bit_int(&mut self, widths: RangeInclusive<u32>) -> Named {
        let (bits, signed) = (self.rng.u32(widths), self.rng.bool());
        let (sign, ty) = if signed { ("signed", Type::signed(bits)) } else { ("unsigned", Type::unsigned(bits)) };
        self.typedef(&format!("{sign} _BitInt({bits})"), "", ty)
    }

    fn pointer(&mut self, position: Position) -> Named {
        let in_kernel = matches!(position, Position::KernelArgument | Position::KernelField);
        let space = self.rng.u32(if in_kernel && self.language != Language::Hip { 1..=3 } else { 0..=4 });
        let (qualifier, space) = match (self.language, space) {
            (Language::OpenCl, _) => (["private", "global", "constant", "local", ""][space as usize].to_owned(), space),
            (_, 0 | 4) => (String::new(), self.language.abi().default_address_space),
            _ => (format!("__attribute__((address_space({space})))"), space),
        };
        self.typedef(&format!("{qualifier} int *"), "", Type::pointer(space))
    }

    fn record(&mut self, position: Position, depth: u32) -> Named {
        let in_kernel = matches!(position, Position::KernelArgument | Position::KernelField);
        let inner = if in_kernel { Position::KernelField } else { Position::Field };
        let fields: Vec<_> = (0..self.rng.usize(1..5)).map(|_| self.any(inner, depth + 1)).collect();
        let body: String = fields.iter().enumerate().map(|(index, (name, _))| format!("{name} f{index}; ")).collect();
        let types = fields.into_iter().map(|(_, ty)| ty);
        let (head, ty) = match self.rng.u32(0..6) {
            0 => ("union", Type::union(types)),
            1 => ("struct __attribute__((packed))", Type::packed_structure(types)),
            2 => {
                let natural = Type::structure(types);
                let (size, align) = (natural.size().next_multiple_of(32), natural.align().max(32));
                ("struct __attribute__((aligned(32)))", natural.with_layout(size, align))
            }
            _ => ("struct", Type::structure(types)),
        };
        let is_argument = matches!(position, Position::Argument | Position::KernelArgument);
        if self.language == Language::Hip && is_argument && self.rng.u32(0..4) == 0 {
            let tag = format!("Class{}", self.types);
            let class = format!("{head} {tag} {{ {body} __attribute__((device)) ~{tag}() {{}} }}");
            return self.typedef(&class, "", ty.non_trivial());
        }
        self.typedef(&format!("{head} {{ {body}}}"), "", ty)
    }

    fn any(&mut self, position: Position, depth: u32) -> Named {
        let (is_hip, is_opencl) = (self.language == Language::Hip, self.language == Language::OpenCl);
        let opencl_kernel = is_opencl && matches!(position, Position::KernelArgument | Position::KernelField);
        let is_field = matches!(position, Position::Field | Position::KernelField);
        match self.rng.u32(0..20) {
            0 if !opencl_kernel => ("bool".to_owned(), Type::bool()),
            1 => self.bit_int(2..=64),
            2 if !is_opencl => self.bit_int(65..=128),
            3 | 4 => self.pointer(position),
            5 | 6 => {
                let ((name, element), lanes) = (self.number(), self.rng.choice([2, 3, 4, 8, 16]).unwrap());
                self.typedef(
                    &name,
                    &format!(" __attribute__((ext_vector_type({lanes})))"),
                    Type::vector(element, lanes),
                )
            }
            7 if !is_opencl => self.typedef("_Complex float", "", Type::complex(Type::float(Float::Single))),
            8 if !is_opencl => {
                self.typedef(&format!("enum : unsigned char {{ E{} }}", self.types), "", Type::unsigned(8))
            }
            9 if !is_opencl && !is_field => {
                let (name, value) = match self.rng.u32(0..3) {
                    0 => self.pointer(position),
                    1 => self.record(Position::Field, 1),
                    _ => self.number(),
                };
                self.typedef(&format!("_Atomic({name})"), "", Type::atomic(value))
            }
            10 if is_hip => self.typedef("void (Owner::*", ")()", Type::member_function_pointer()),
            10 if !is_field => {
                let ((name, first), tag) = (self.number(), format!("Union{}", self.types));
                let is_integer = matches!(first.kind(), Kind::Integer { .. });
                let (name, first) = if is_integer { (name, first) } else { ("long".to_owned(), Type::signed(64)) };
                let union = format!("union __attribute__((transparent_union)) {tag} {{ {name} a; {name} b; }}");
                self.typedef(&union, "", Type::transparent_union([first.clone(), first]))
            }
            11 | 12 if is_field => {
                let ((name, element), length) = (self.any(position, depth + 1), self.rng.u64(1..4));
                self.typedef(&name, &format!("[{length}]"), Type::array(element, length))
            }
            11 if is_hip => self.typedef("struct {}", "", Type::structure([]).with_layout(1, 1)),
            11 => self.typedef("struct {}", "", Type::structure([])),
            12 if is_hip => self.typedef("__bf16", "", Type::float(Float::BFloat)),
            13..=16 if depth < 2 => self.record(position, depth),
            _ => self.number(),
        }
    }

    fn signature(&mut self, name: &str) -> Signature {
        let is_kernel = self.rng.u32(0..5) < 2;
        let is_void = is_kernel || self.rng.u32(0..8) == 0;
        let (result_name, result) =
            if is_void { ("void".to_owned(), Type::void()) } else { self.any(Position::Result, 0) };
        let position = if is_kernel { Position::KernelArgument } else { Position::Argument };
        let (names, arguments): (Vec<_>, Vec<_>) = (0..self.rng.usize(0..7)).map(|_| self.any(position, 0)).unzip();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        self.source += &self.language.define(is_kernel, &result_name, name, &names);
        let abi = self.language.abi();
        if is_kernel { abi.kernel(result, arguments) } else { abi.function(result, arguments) }
    }
}

/// The size of a type, and the offset and type of each part of it that cannot be padding.
fn shape(layout: &TargetData, whole: BasicTypeEnum<'_>) -> String {
    let (mut text, mut pending) = (format!("{} bytes:", layout.get_abi_size(&whole)), vec![(0, whole)]);
    while let Some((offset, ty)) = pending.pop() {
        match ty {
            BasicTypeEnum::StructType(fields) => pending.extend(
                fields
                    .get_field_types_iter()
                    .zip(0..)
                    .map(|(field, at)| (offset + layout.offset_of_element(&fields, at).unwrap(), field)),
            ),
            BasicTypeEnum::ArrayType(array) => {
                let element = array.get_element_type();
                pending.extend(
                    (0..u64::from(array.len())).map(|at| (offset + at * layout.get_abi_size(&element), element)),
                );
            }
            BasicTypeEnum::IntType(byte) if byte.get_bit_width() == 8 => {}
            _ => write!(text, " {offset}={}", ty.print_to_string().to_string_lossy()).unwrap(),
        }
    }
    text
}

/// All of a declaration that the ABI decides. clang adds hints, such as `noundef`, which are left out.
fn declaration(module: &Module<'_>, function: FunctionValue<'_>) -> String {
    let layout = TargetData::create(&module.get_data_layout().as_str().to_string_lossy());
    let mut text =
        format!("cc{} {}", function.get_call_conventions(), function.get_type().print_to_string().to_string_lossy());
    for place in (0..function.count_params()).map(AttributeLoc::Param).chain([AttributeLoc::Return]) {
        let attribute = |name| function.get_enum_attribute(place, Attribute::get_named_enum_kind_id(name));
        for name in ["signext", "zeroext", "inreg", "byref"].into_iter().filter(|name| attribute(name).is_some()) {
            write!(text, "; {place:?} {name}").unwrap();
        }
        for (name, found) in ["byval", "sret"].into_iter().filter_map(|name| Some((name, attribute(name)?))) {
            let ty = shape(&layout, found.get_type_value().try_into().unwrap());
            write!(text, "; {place:?} {name}({ty}) align {}", attribute("align").unwrap().get_enum_value()).unwrap();
        }
    }
    text
}

#[test]
fn generated_signatures_are_declared_as_clang_declares_them() -> Result<()> {
    for (seed, language) in [(1, Language::Hip), (2, Language::OpenCl), (3, Language::C)] {
        let prelude = if language == Language::OpenCl {
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        } else {
            "struct Owner;\n"
        };
        let mut generator = Generator { rng: Rng::with_seed(seed), language, source: prelude.to_owned(), types: 0 };
        let names = (0..SIGNATURES_PER_LANGUAGE).map(|index| format!("f{index}"));
        let signatures: Vec<_> = names.map(|name| (generator.signature(&name), name)).collect();

        let context = Context::create();
        let (ours, clangs) = (context.create_module("ours"), language.compile(&context, &generator.source)?);
        for (signature, name) in &signatures {
            let expected = declaration(&clangs, clangs.get_function(name).expect("clang defines each function"));
            assert_eq!(declaration(&ours, signature.declare(&ours, name)?), expected, "seed {seed}: {signature:?}");
        }
        ours.verify().expect("the declarations are valid");
    }
    Ok(())
}

#[test]
fn where_clang_departs_from_the_rules_they_are_followed() -> Result<()> {
    let pinned = Type::structure([Type::signed(32)]).non_trivial();
    let takes = |abi: Abi, ty| abi.function(Type::void(), [ty]);
    let (hip, opencl, c) = (Language::Hip, Language::OpenCl, Language::C);
    let class = "struct S { int i; __attribute__((device)) S(const S &); };";
    // The source, our signature for it, and what only our declaration and only clang's hold.
    let cases = [
        (hip, hip.define(false, "S", "f", &[]), Abi::HIP.function(pinned, []), "void (ptr addrspace(4))", "void (ptr)"),
        (
            c,
            c.define(true, "void", "f", &["int *"]),
            Abi::OPENCL.kernel(Type::void(), [Type::pointer(0)]),
            "(ptr addrspace(1))",
            "(ptr)",
        ),
        (hip, hip.define(false, "void", "f", &["char32_t"]), takes(Abi::HIP, Type::unsigned(32)), "", "zeroext"),
        (hip, hip.define(false, "void", "f", &["wchar_t"]), takes(Abi::HIP, Type::signed(32)), "", "signext"),
        (
            opencl,
            opencl.define(false, "void", "f", &["_BitInt(65)"]),
            takes(Abi::OPENCL, Type::signed(65)),
            "byval(16 bytes",
            "(i65)",
        ),
        (
            hip,
            hip.define(false, "void", "f", &["int S::*"]),
            takes(Abi::HIP, Type::member_data_pointer()),
            "byval(8 bytes",
            "(i64)",
        ),
    ];
    for (language, source, signature, only_ours, only_clangs) in cases {
        let context = Context::create();
        let prelude = if language == hip { class } else { "" };
        let (module, clangs) =
            (context.create_module("ours"), language.compile(&context, &format!("{prelude}{source}"))?);
        let ours = declaration(&module, signature.declare(&module, "f")?);
        let clangs = declaration(&clangs, clangs.get_function("f").expect("clang defines it"));
        assert!(ours.contains(only_ours) && !ours.contains(only_clangs), "{source}: {ours}");
        assert!(clangs.contains(only_clangs), "{source}: {clangs}");
    }
    Ok(())
}

#[test]
fn rules_that_clang_cannot_be_asked_about() {
    let first = |signature: Signature| signature.arguments()[0].clone();
    let kernel_takes = |abi: Abi, ty| first(abi.kernel(Type::void(), [ty]));

    // An atomic pointer becomes a buffer only if it is no larger than the pointer.
    let padded = Type::atomic(Type::pointer(4)).with_layout(16, 16);
    assert_eq!(kernel_takes(Abi::HIP, padded.clone()).passed, padded);

    // The buffer rule is not tried again on a transparent union's field, and copying aggregates comes before both.
    let union = Type::transparent_union([Type::pointer(4)]);
    assert_eq!(kernel_takes(Abi::new(4, false), union.clone()).passed, Type::pointer(4));
    assert_eq!(kernel_takes(Abi::HIP, union).class, Class::Indirect { address_space: 0, align: 8, byval: true });

    let pinned = Type::structure([Type::signed(32)]).non_trivial();
    assert_eq!(kernel_takes(Abi::OPENCL, pinned).class, Class::Indirect { address_space: 0, align: 4, byval: false });

    let array = first(Abi::OPENCL.function(Type::void(), [Type::array(Type::signed(16), 3)]));
    assert_eq!(array.class, Class::Indirect { address_space: 0, align: 2, byval: true });
    assert_eq!(Abi::HIP.function(Type::void(), []).result().class, Class::Ignore);
}
