//! What passes share during one run: the options, and the place where findings go.

use crate::{
    analysis::{
        call_graph::Reachable,
        places::{places_of, symbol_of},
        roots,
    },
    diagnostic::{Diagnostic, Place, Severity},
    ir::{Map, Module, Set, Value},
    options::Options,
    report::{AtomicExplanation, PanicSite},
};

/// Marks an instruction that has an error, so that later passes do not report it again.
const REPORTED: &str = "xelower.reported";
/// Printing an instruction and finding a call chain each take time in proportion to the module, so
/// diagnostics past this number name only their function and source line.
const DETAILED_DIAGNOSTICS: usize = 200;
/// A longer call chain loses its middle.
const LONGEST_CHAIN: usize = 40;
const LONGEST_INSTRUCTION: usize = 400;

pub struct Session<'a> {
    pub options: &'a Options,
    pub diagnostics: Vec<Diagnostic>,
    pub atomics: Vec<AtomicExplanation>,
    pub panic_sites: Vec<PanicSite>,
    /// Whether copies of a barrier were joined into a loop that goes from state to state.
    pub has_joined_loop: bool,
    /// Diagnostics that await their call chain, with the symbol that it leads to.
    unchained: Vec<(usize, String)>,
    seen: Set<Diagnostic>,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Options) -> Self {
        let (diagnostics, atomics, panic_sites, unchained, seen) = Default::default();
        Self { options, diagnostics, atomics, panic_sites, has_joined_loop: false, unchained, seen }
    }

    /// Reports an error at an instruction, an argument or a symbol. The pass leaves that as it is and goes on.
    pub fn error(&mut self, at: Value<'_>, message: impl Into<String>, help: impl Into<String>) {
        if at.has_metadata(REPORTED) {
            return;
        }
        self.report_at(at, Diagnostic::error(message).help(help));
        if at.is_instruction() {
            at.mark(REPORTED);
        }
    }

    pub fn warning(&mut self, at: Value<'_>, message: impl Into<String>, help: impl Into<String>) {
        self.report_at(at, Diagnostic::new(Severity::Warning, message).help(help));
    }

    /// Reports something about the whole module.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.seen.insert(diagnostic.clone()) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    fn report_at(&mut self, at: Value<'_>, mut diagnostic: Diagnostic) {
        let index = self.diagnostics.len();
        let detailed = index < DETAILED_DIAGNOSTICS;
        let mut places = places_of(at);
        diagnostic.call_chain = places.split_off(1);
        let instruction = (detailed && at.is_instruction()).then(|| instruction_text(at));
        diagnostic.place = places.pop().map(|place| Place { instruction, ..place });
        self.report(diagnostic);
        if detailed && self.diagnostics.len() > index {
            self.unchained.push((index, symbol_of(at).name()));
        }
    }

    /// Completes the call chains of what the last pass reported.
    pub fn finish_pass(&mut self, module: Module<'_>) {
        if self.unchained.is_empty() {
            return;
        }
        let roots = roots::roots(module, self.options);
        let from_kernels = Reachable::from_roots(&module.kernels().iter().map(|kernel| **kernel).collect::<Vec<_>>());
        let from_roots = Reachable::from_roots(&roots);
        let symbols: Map<_, _> = from_roots.symbols.iter().map(|&symbol| (symbol.name(), symbol)).collect();
        for (index, name) in self.unchained.drain(..) {
            let Some(&symbol) = symbols.get(&name) else { continue };
            let reachable = if from_kernels.contains(symbol) { &from_kernels } else { &from_roots };
            let mut calls: Vec<_> = reachable.way_to(symbol).collect();
            if calls.len() > LONGEST_CHAIN {
                calls.drain(LONGEST_CHAIN / 2..calls.len() - LONGEST_CHAIN / 2);
            }
            self.diagnostics[index].call_chain.extend(calls.into_iter().flat_map(places_of));
        }
    }
}

fn instruction_text(instruction: Value<'_>) -> String {
    let text = instruction.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let without_metadata = text.split(", !").next().unwrap_or(&text);
    match without_metadata.char_indices().nth(LONGEST_INSTRUCTION) {
        Some((end, _)) => format!("{}…", &without_metadata[..end]),
        None => without_metadata.to_owned(),
    }
}
