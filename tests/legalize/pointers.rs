//! Generated programs that pass pointers through phis, selects, calls, aggregates and memory, and use each as
//! many types. The back end has to guess one element type for every pointer.

use xelower_harness::{Result, Rng};

use crate::{batch::Batch, seed, values::int};

const GLOBAL: &str = "ptr addrspace(1)";
const GENERIC: &str = "ptr addrspace(4)";
const POINTERS: [&str; 3] = ["ptr", GLOBAL, GENERIC];
/// Each with an integer of its size. Every pointer has room for two of any.
const DATA: [(&str, &str); 9] = [
    ("i8", "i8"),
    ("i16", "i16"),
    ("i32", "i32"),
    ("i64", "i64"),
    ("float", "i32"),
    ("double", "i64"),
    ("<2 x i32>", "i64"),
    ("<4 x i8>", "i32"),
    ("i24", "i24"),
];
/// The types of the objects, all of 128 bytes.
const OBJECTS: [&str; 5] =
    ["[128 x i8]", "[32 x i32]", "{i64, [15 x double]}", "[8 x {i32, i8, i64}]", "[2 x [16 x float]]"];
/// Steps of at most 32 bytes.
const STEPS: [&str; 7] = [
    "i8, @, i64 8",
    "i32, @, i64 2",
    "[8 x i8], @, i64 #",
    "{i32, i64}, @, i64 0, i32 1",
    "[4 x double], @, i64 0, i64 #",
    "[0 x i64], @, i64 0, i64 #",
    "i8, @, i64 0",
];

#[derive(Clone)]
struct Pointer {
    ty: &'static str,
    name: String,
    /// The bytes that are sure to follow. Only pointers with [`ROOM`] are passed on.
    room: usize,
}

const ROOM: usize = 64;

struct Helper {
    name: String,
    parameters: [&'static str; 2],
    returns_pair: bool,
}

/// One function's text so far, and the values that are available at its end.
struct Body<'a> {
    rng: &'a mut Rng,
    helpers: &'a [Helper],
    text: String,
    names: usize,
    block: String,
    pointers: Vec<Pointer>,
    /// A checksum of all that was read.
    sum: String,
}

impl Body<'_> {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn emit(&mut self, instruction: String) {
        self.text += &format!("{instruction}\n  ");
    }

    fn value(&mut self, instruction: String) -> String {
        let name = format!("%{}", self.name());
        self.emit(format!("{name} = {instruction}"));
        name
    }

    fn define(&mut self, ty: &'static str, room: usize, instruction: String) -> String {
        let name = self.value(instruction);
        self.pointers.push(Pointer { ty, name: name.clone(), room });
        name
    }

    fn start(&mut self, block: &str) {
        self.emit(format!("{block}:"));
        self.block = block.to_owned();
    }

    fn any(&mut self, room: usize) -> Pointer {
        let fitting: Vec<_> = self.pointers.iter().filter(|pointer| pointer.room >= room).collect();
        // Later ones make longer chains.
        fitting[self.rng.usize(..fitting.len()).max(self.rng.usize(..fitting.len()))].clone()
    }

    /// A pointer of this type that can be passed on. There is one for every type that any pointer has.
    fn of(&mut self, ty: &'static str) -> String {
        loop {
            let pointer = self.any(ROOM);
            if pointer.ty == ty {
                return pointer.name;
            } else if ty == GENERIC {
                return self.define(ty, pointer.room, format!("addrspacecast {} {} to {ty}", pointer.ty, pointer.name));
            }
        }
    }

    fn condition(&mut self) -> String {
        let bit = 1u64 << self.rng.u8(..32);
        let masked = self.value(format!("and i64 {}, {bit}", self.sum));
        self.value(format!("icmp eq i64 {masked}, 0"))
    }

    fn mix(&mut self, ty: &str, value: &str) {
        let wide = self.value(format!("{} {ty} {value} to i64", if ty == "i64" { "bitcast" } else { "zext" }));
        let scaled = self.value(format!("mul i64 {}, 6364136223846793005", self.sum));
        self.sum = self.value(format!("add i64 {scaled}, {wide}"));
    }

    fn access(&mut self, Pointer { ty, name, .. }: Pointer) {
        let (data, bits) = self.rng.choice(DATA).unwrap();
        if self.rng.bool() {
            let loaded = self.value(format!("load {data}, {ty} {name}"));
            let as_bits = self.value(format!("bitcast {data} {loaded} to {bits}"));
            return self.mix(bits, &as_bits);
        }
        let as_bits =
            self.value(format!("{} i64 {} to {bits}", if bits == "i64" { "bitcast" } else { "trunc" }, self.sum));
        let stored = self.value(format!("bitcast {bits} {as_bits} to {data}"));
        self.emit(format!("store {data} {stored}, {ty} {name}"));
    }

    fn step(&mut self, Pointer { ty, name, room }: Pointer) -> String {
        let (index, step) = (self.value(format!("and i64 {}, 3", self.sum)), self.rng.choice(STEPS).unwrap());
        self.define(
            ty,
            room - 32,
            format!("getelementptr {}", step.replace('@', &format!("{ty} {name}")).replace('#', &index)),
        )
    }

    fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            let (pointer, usable) = (self.any(ROOM), self.any(0));
            let (ty, name) = (pointer.ty, pointer.name.clone());
            match self.rng.u8(..if depth < 2 { 14 } else { 11 }) {
                0..=2 => self.access(usable),
                3 | 4 => drop(self.step(pointer)),
                5 => {
                    let (condition, other) = (self.condition(), self.of(ty));
                    self.define(ty, ROOM, format!("select i1 {condition}, {ty} {name}, {ty} {other}"));
                }
                6 => self.through_memory(pointer),
                7 => self.call(),
                8 => {
                    let (condition, other) = (self.condition(), self.of(ty));
                    let maybe = self.value(format!("select i1 {condition}, {ty} null, {ty} {name}"));
                    let is_null = self.value(format!("icmp eq {ty} {maybe}, null"));
                    self.define(ty, ROOM, format!("select i1 {is_null}, {ty} {other}, {ty} {maybe}"));
                }
                9 => {
                    let (source, length) = (self.any(ROOM), self.rng.choice([0, 1, 3, 4, 8, 16, 18, 24]).unwrap());
                    let staging = "ptr align 8 %staging";
                    self.emit(format!(
                        "call void @llvm.memcpy({staging}, {} {}, i64 {length}, i1 0)",
                        source.ty, source.name
                    ));
                    self.emit(format!("call void @llvm.memset({ty} align 8 {name}, i8 {length}, i64 27, i1 0)"));
                    self.emit(format!("call void @llvm.memcpy({ty} align 4 {name}, {staging}, i64 {length}, i1 0)"));
                }
                10 => {
                    let address = self.value(format!("ptrtoint {ty} {name} to i64"));
                    self.define(ty, pointer.room, format!("inttoptr i64 {address} to {ty}"));
                }
                11 | 12 => self.branch(ty, depth),
                _ => self.walk(pointer, depth),
            }
        }
    }

    fn through_memory(&mut self, Pointer { ty, name, .. }: Pointer) {
        let cells = self.rng.choice(["%bytes", "%cells", "%record"]).unwrap();
        let (other, index) = (self.of(ty), self.value(format!("and i64 {}, 1", self.sum)));
        let second = self.value(format!("getelementptr i8, ptr {cells}, i64 8"));
        self.emit(format!("store {ty} {name}, ptr {cells}"));
        self.emit(format!("store {ty} {other}, ptr {second}"));
        let cell = self.value(format!("getelementptr {ty}, ptr {cells}, i64 {index}"));
        self.define(ty, ROOM, format!("load {ty}, ptr {cell}"));
    }

    fn call(&mut self) {
        let Some(Helper { name, parameters: [first, second], returns_pair }) = self.rng.choice(self.helpers) else {
            return;
        };
        let arguments = format!(
            "{first} {}, {second} {}, {GLOBAL} {}, i64 {}",
            self.of(first),
            self.of(second),
            self.of(GLOBAL),
            self.sum
        );
        if *returns_pair {
            let pair = self.value(format!("call {{i64, {first}}} {name}({arguments})"));
            self.sum = self.value(format!("extractvalue {{i64, {first}}} {pair}, 0"));
            self.define(first, ROOM, format!("extractvalue {{i64, {first}}} {pair}, 1"));
        } else {
            self.define(first, ROOM, format!("call {first} {name}({arguments})"));
        }
    }

    fn branch(&mut self, ty: &'static str, depth: usize) {
        let (condition, labels) = (self.condition(), [self.name(), self.name(), self.name()]);
        self.emit(format!("br i1 {condition}, label %{}, label %{}", labels[0], labels[1]));
        let (outer, sum) = (self.pointers.len(), self.sum.clone());
        let mut arms = Vec::new();
        for label in &labels[..2] {
            self.start(label);
            self.statements(3, depth + 1);
            arms.push([self.of(ty), std::mem::replace(&mut self.sum, sum.clone()), self.block.clone()]);
            self.emit(format!("br label %{}", labels[2]));
            self.pointers.truncate(outer);
        }
        self.start(&labels[2]);
        let phi =
            |ty, at: usize| format!("phi {ty} [{}, %{}], [{}, %{}]", arms[0][at], arms[0][2], arms[1][at], arms[1][2]);
        self.sum = self.value(phi("i64", 1));
        self.define(ty, ROOM, phi(ty, 0));
    }

    /// A loop of three trips, with a cursor, and a pointer that has no value on the first.
    fn walk(&mut self, Pointer { ty, name, .. }: Pointer, depth: usize) {
        let (label, entry) = (self.name(), self.block.clone());
        let phi = |ty, first: &str, next| format!("phi {ty} [{first}, %{entry}], [%{label}.{next}, %{label}.latch]");
        self.emit(format!("br label %{label}"));
        self.start(&label);
        let trip = self.value(phi("i8", "0", "trip"));
        self.sum = self.value(phi("i64", &self.sum, "sum"));
        let cursor = self.define(ty, ROOM - 16, phi(ty, &name, "cursor"));
        let nothing = self.rng.choice(["null", "undef", "poison"]).unwrap();
        let previous = self.value(phi(ty, nothing, "carried"));
        let is_first = self.value(format!("icmp eq i8 {trip}, 0"));
        self.define(ty, ROOM, format!("select i1 {is_first}, {ty} {name}, {ty} {previous}"));
        self.statements(4, depth + 1);
        let (carried, stride) = (self.of(ty), self.rng.choice(["i64", "[8 x i8]", "{i32, float}"]).unwrap());
        self.text =
            self.text.replace(&format!("%{label}.carried"), &carried).replace(&format!("%{label}.sum"), &self.sum);
        self.emit(format!("br label %{label}.latch\n{label}.latch:\n  %{label}.trip = add i8 {trip}, 1"));
        self.emit(format!("%{label}.cursor = getelementptr {stride}, {ty} {cursor}, i64 1"));
        let done = self.value(format!("icmp eq i8 {trip}, 2"));
        self.emit(format!("br i1 {done}, label %{label}.end, label %{label}"));
        self.start(&format!("{label}.end"));
    }
}

fn body<'a>(rng: &'a mut Rng, helpers: &'a [Helper], parameters: &[(&'static str, &str, usize)]) -> Body<'a> {
    let pointers = parameters.iter().map(|&(ty, name, room)| Pointer { ty, name: name.into(), room }).collect();
    let text = "%staging = alloca [3 x i64]\n  %bytes = alloca [16 x i8], align 8\n  %cells = alloca [2 x ptr]
      %record = alloca {ptr addrspace(1), i64}\n  ";
    Body { rng, helpers, text: text.into(), names: 0, block: "entry".into(), pointers, sum: "%b".into() }
}

fn programs(count: usize) -> Batch {
    let (mut batch, mut rng) = (Batch::default(), Rng::with_seed(seed()));
    for program in 0..count {
        let mut helpers = Vec::new();
        for number in 0..2 {
            let parameters @ [first, second] = [(); 2].map(|()| rng.choice(POINTERS).unwrap());
            let (name, returns_pair) = (format!("@helper{program}.{number}"), rng.bool());
            let callable = if parameters.contains(&"ptr") { &helpers[..] } else { &[] };
            let mut body = body(&mut rng, callable, &[(first, "%p", ROOM), (second, "%q", ROOM), (GLOBAL, "%g", ROOM)]);
            body.statements(5, 1);
            let (mut ty, mut result) = (first.to_owned(), body.of(first));
            if returns_pair {
                ty = format!("{{i64, {first}}}");
                let half = body.value(format!("insertvalue {ty} poison, i64 {}, 0", body.sum));
                result = body.value(format!("insertvalue {ty} {half}, {first} {result}, 1"));
            }
            let signature = format!("{ty} {name}({first} %p, {second} %q, {GLOBAL} %g, i64 %b)");
            batch.prelude +=
                &format!("define internal {signature} noinline {{\nentry:\n  {}ret {ty} {result}\n}}\n", body.text);
            helpers.push(Helper { name, parameters, returns_pair });
        }
        let object = rng.choice(OBJECTS).unwrap();
        let mut body = body(&mut rng, &helpers, &[(GLOBAL, "%a.at", 128)]);
        let object = body.define("ptr", 128, format!("alloca {object}, align 8"));
        body.emit(format!("call void @llvm.lifetime.start(ptr {object})"));
        body.emit(format!("call void @llvm.memcpy(ptr {object}, {GLOBAL} %a.at, i64 128, i1 0)"));
        body.statements(16, 0);
        for (ty, name) in [("ptr", &*object), (GLOBAL, "%a.at")] {
            let words = body.value(format!("load <16 x i64>, {ty} {name}, align 8"));
            let folded = body.value(format!("call i64 @llvm.vector.reduce.add(<16 x i64> {words})"));
            body.mix("i64", &folded);
        }
        batch.case(&[int(64).times(16), int(64)], int(64), &format!("{}%r = add i64 {}, 0", body.text, body.sum));
    }
    batch
}

#[test]
fn generated_programs_compute_the_same() -> Result<()> {
    programs(16).check()
}

#[test]
fn igc_builds_generated_programs() -> Result<()> {
    // With other seeds this can meet the crashes in IGC's own optimiser that docs/legalization.md lists.
    programs(4).check_for("dg2")
}
