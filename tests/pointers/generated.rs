//! Seeded programs that shuffle pointers through selects, loops, calls, aggregates and slots.
//!
//! The CPU has one flat memory, so a pointer narrowed to the wrong space would still work there. The programs
//! therefore run on the host under `lli`, with every narrowed store checked against where its pointer really
//! points. They also run on the CPU runtime, after the whole pipeline.

use std::fmt::Write;

use xelower_harness::{Launch, Listing, Programs, Result, Rng, Route, Tool};

use crate::{HEADER, xelower};

const SEEDS: u64 = 40;
const FUNCTIONS: usize = 4;
const POINTER: &str = "ptr addrspace(4)";
const PAIR: &str = "{ ptr addrspace(4), ptr addrspace(4) }";
/// Every pointer points to the start of a block of this many `i32`s, of which the last says which memory it is in.
const BLOCK: usize = 4;

struct Generator {
    rng: Rng,
    text: String,
    names: usize,
    pointers: Vec<String>,
    /// Pointers to two initialised pointers.
    slots: Vec<String>,
    /// Whether the program seldom mixes pointers of different origins, so that more can be narrowed.
    calm: bool,
}

impl Generator {
    fn value(&mut self, instruction: &str) -> String {
        self.names += 1;
        writeln!(self.text, "  %v{} = {instruction}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn line(&mut self, text: &str) {
        writeln!(self.text, "{text}").unwrap();
    }

    fn pointer(&mut self) -> String {
        let from = if self.calm { self.pointers.len().saturating_sub(2) } else { 0 };
        format!("{POINTER} {}", self.pointers[self.rng.usize(from..self.pointers.len())])
    }

    fn slot(&mut self) -> String {
        format!("{POINTER} {}", self.slots[self.rng.usize(..self.slots.len())])
    }

    fn condition(&mut self) -> String {
        let bit = 1 << self.rng.u32(..8);
        let masked = self.value(&format!("and i32 %choices, {bit}"));
        self.value(&format!("icmp ne i32 {masked}, 0"))
    }

    fn field(&mut self) -> String {
        let index = match self.rng.u32(..4) {
            0 => {
                let condition = self.condition();
                self.value(&format!("zext i1 {condition} to i64"))
            }
            other => (other % 2).to_string(),
        };
        let slot = self.slot();
        format!("{POINTER} {}", self.value(&format!("getelementptr {POINTER}, {slot}, i64 {index}")))
    }

    fn new_slot(&mut self) {
        let (first, second) = (self.pointer(), self.pointer());
        let half = self.value(&format!("insertvalue {PAIR} poison, {first}, 0"));
        let pair = self.value(&format!("insertvalue {PAIR} {half}, {second}, 1"));
        self.line(&format!("  store {PAIR} {pair}, ptr %slot"));
        let generic = self.value(&format!("addrspacecast ptr %slot to {POINTER}"));
        self.slots.push(generic);
    }

    fn touch(&mut self, pointer: &str) {
        let (index, salt) = (self.rng.usize(..BLOCK - 1), self.rng.u32(..1000));
        let address = self.value(&format!("getelementptr i32, {pointer}, i64 {index}"));
        let old = self.value(&format!("load i32, {POINTER} {address}"));
        let scaled = self.value(&format!("mul i32 {old}, 31"));
        let new = self.value(&format!("add i32 {scaled}, {salt}"));
        self.line(&format!("  store i32 {new}, {POINTER} {address}"));
    }

    /// Adds one random step, and gives the pointer that it makes.
    fn step(&mut self, function: usize) -> Option<String> {
        let (a, b, label) = (self.pointer(), self.pointer(), self.names);
        match self.rng.u32(..11) {
            0 => {
                let condition = self.condition();
                return Some(self.value(&format!("select i1 {condition}, {a}, {b}")));
            }
            1 => {
                let (a, b) = (&a[POINTER.len()..], &b[POINTER.len()..]);
                self.line(&format!(
                    "  br label %before{label}\nbefore{label}:\n  br label %loop{label}\nloop{label}:
                       %x{label} = phi {POINTER} [{a}, %before{label}], [%y{label}, %loop{label}]
                       %y{label} = phi {POINTER} [{b}, %before{label}], [%x{label}, %loop{label}]
                       %again{label} = phi i1 [%odd, %before{label}], [false, %loop{label}]"
                ));
                self.touch(&format!("{POINTER} %y{label}"));
                self.line(&format!("  br i1 %again{label}, label %loop{label}, label %after{label}\nafter{label}:"));
                return Some(format!("%x{label}"));
            }
            2 | 3 if function + 1 < FUNCTIONS => {
                let (callee, slot) = (self.rng.usize(function + 1..FUNCTIONS), self.slot());
                return Some(
                    self.value(&format!("call spir_func {POINTER} @f{callee}({a}, {b}, {slot}, i32 %choices)")),
                );
            }
            4 => {
                let field = self.field();
                self.line(&format!("  store {a}, {field}"));
            }
            5 | 6 => {
                let field = self.field();
                return Some(self.value(&format!("load {POINTER}, {field}")));
            }
            7 if !self.calm => {
                let (from, to) = (self.field(), self.field());
                let bits = self.value(&format!("load i64, {from}"));
                self.line(&format!("  store i64 {bits}, {to}"));
            }
            8 => {
                let [to, from] = [self.slot(), self.slot()].map(|slot| slot.replace(" %", " align 8 %"));
                self.line(&format!("  call void @llvm.memcpy.p4.p4.i64({to}, {from}, i64 16, i1 false)"));
            }
            9 => {
                let condition = self.condition();
                let maybe = self.value(&format!("select i1 {condition}, {a}, {POINTER} null"));
                let is_null = self.value(&format!("icmp eq {POINTER} {maybe}, null"));
                return Some(self.value(&format!("select i1 {is_null}, {b}, {POINTER} {maybe}")));
            }
            _ => self.touch(&a),
        }
        None
    }

    fn body(&mut self, function: usize) {
        self.line(&format!("  %slot = alloca {PAIR}\n  %odd = trunc i32 %choices to i1"));
        self.new_slot();
        for _ in 0..self.rng.usize(3..10) {
            if let Some(pointer) = self.step(function) {
                self.touch(&format!("{POINTER} {pointer}"));
                self.pointers.push(pointer);
            }
        }
    }
}

/// The kernel `k` leaves its global, local and private block in `%out`.
fn generate(seed: u64) -> String {
    let (rng, calm) = (Rng::with_seed(seed), seed.is_multiple_of(2));
    let mut it = Generator { rng, text: HEADER.into(), names: 0, pointers: Vec::new(), slots: Vec::new(), calm };
    it.line(&format!("@shared = internal addrspace(3) global [{BLOCK} x i32] undef, align 16"));
    for function in 1..FUNCTIONS {
        let linkage = if it.rng.u32(..4) > 0 { "internal" } else { "" };
        let parameters = format!("{POINTER} %a, {POINTER} %b, {POINTER} %given, i32 %choices");
        it.line(&format!("define {linkage} spir_func {POINTER} @f{function}({parameters}) {{"));
        (it.pointers, it.slots) = (vec!["%a".into(), "%b".into()], vec!["%given".into()]);
        it.body(function);
        let result = it.pointer();
        it.line(&format!("  ret {result}\n}}"));
    }

    it.line("define spir_kernel void @k(ptr addrspace(1) %out, i32 %choices) {");
    it.line(&format!("  %own = alloca [{BLOCK} x i32], align 16"));
    let blocks = [("ptr addrspace(1) %out", 1), ("ptr addrspace(3) @shared", 3), ("ptr %own", 0)];
    (it.pointers, it.slots) = (Vec::new(), Vec::new());
    for (block, space) in blocks {
        it.line(&format!("  store <4 x i32> <i32 1, i32 2, i32 3, i32 {space}>, {block}"));
        let generic = it.value(&format!("addrspacecast {block} to {POINTER}"));
        it.pointers.extend([generic.clone(), generic]);
    }
    let rotation = 2 * it.rng.usize(..3);
    it.pointers.rotate_left(rotation);
    it.body(0);
    for (index, (block, _)) in blocks.into_iter().enumerate().skip(1) {
        let contents = it.value(&format!("load <4 x i32>, {block}"));
        let address = it.value(&format!("getelementptr <4 x i32>, ptr addrspace(1) %out, i64 {index}"));
        it.line(&format!("  store <4 x i32> {contents}, ptr addrspace(1) {address}"));
    }
    it.line("  ret void\n}");
    it.text
}

const CHOICES: [u32; 6] = [0, 0xff, 0x55, 0xaa, 0x33, 0x9c];

/// Runs `k` on the host for each of the choices. Before each `i32` store through a narrowed pointer, it checks
/// the marker at the end of that pointer's block.
fn on_the_host(module: &str) -> Result<Vec<Vec<u32>>> {
    let mut host = String::new();
    for (number, line) in module.lines().filter(|line| !line.starts_with("target ")).enumerate() {
        let address = line.trim().strip_prefix("store i32 ").and_then(|rest| rest.split(", ").nth(1));
        if let Some(address) = address.filter(|address| !address.starts_with(POINTER)) {
            let space = address.split_once("addrspace(").map_or("0", |(_, rest)| &rest[..1]);
            writeln!(host, "%bits{number} = ptrtoint {address} to i64")?;
            writeln!(host, "call void @expect(i64 %bits{number}, i32 {space})")?;
        }
        writeln!(host, "{}", line.replace("spir_kernel ", "").replace("spir_func ", ""))?;
    }
    host += "
        @out = addrspace(1) global [12 x i32] zeroinitializer, align 16
        declare i64 @write(i32, ptr addrspace(1), i64)
        declare void @abort()
        define void @expect(i64 %address, i32 %space) {
          %last = or i64 %address, 12
          %marker_at = inttoptr i64 %last to ptr
          %marker = load i32, ptr %marker_at
          %right = icmp eq i32 %marker, %space
          br i1 %right, label %fine, label %wrong
        wrong:
          call void @abort()
          unreachable
        fine:
          ret void
        }
        define i32 @main() {
    ";
    for choices in CHOICES {
        writeln!(host, "call void @k(ptr addrspace(1) @out, i32 {choices})")?;
        writeln!(host, "call i64 @write(i32 1, ptr addrspace(1) @out, i64 48)")?;
    }
    let bytes = Tool::new("lli-22").args(["-O0", "-"]).stdin(host + "ret i32 0\n}").run()?.stdout;
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    Ok(words.chunks(3 * BLOCK).map(<[u32]>::to_vec).collect())
}

#[test]
fn programs_compute_the_same_before_and_after() -> Result<()> {
    let flags = ["--passes", "xe-infer-address-spaces"];
    let (mut generic_before, mut generic_after) = (0, 0);
    for seed in 0..SEEDS {
        let before = xelower().text(generate(seed), &["--passes", ""])?;
        let after = xelower().text(&before, &flags)?;
        let expected = on_the_host(&before)?;
        assert_eq!(expected.len(), CHOICES.len());
        assert_eq!(on_the_host(&after)?, expected, "seed {seed}");
        let code = |text: &str| text.lines().filter(|line| line.starts_with("  ")).collect::<Vec<_>>().join("\n");
        assert!(code(&xelower().text(&after, &flags)?) == code(&after), "a second run changes seed {seed}:\n{after}");
        generic_before += Listing::new(&before).generic_accesses().len();
        generic_after += Listing::new(&after).generic_accesses().len();

        let mut program =
            Programs::new(Route::both(&seed.to_string()), |route| xelower().program(&before, route, &[]))?;
        for (choices, expected) in CHOICES.into_iter().zip(expected) {
            let results = program.run(&Launch::new("k").buffer(&[0u32; 3 * BLOCK]).value(choices))?;
            assert_eq!(results.buffer::<u32>(0), expected, "seed {seed}, lowered");
        }
    }
    assert!(0 < generic_after && generic_after < generic_before, "the programs should hold both kinds of pointer");
    Ok(())
}
