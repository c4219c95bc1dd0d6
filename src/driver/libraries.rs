//! Reads inputs among which there are archives, and takes from those only the functions and variables that are needed.
//!
//! An archive that is the first input is the program: its kernels and exports start the search. Rust's `std` is
//! megabytes of bitcode, so a member is opened only for a symbol that the archive's index gives it.

use inkwell::{context::Context, module::Module};

use super::{
    archive::{self, is_archive},
    input::Input,
    read::Opened,
};
use crate::{
    analysis::{kernel_arguments::unlaunchable, roots},
    diagnostic::Diagnostic,
    dialect::{self, rust},
    ir::{self, Linkage, Map, Set, Slot},
    options::{Options, matches_any},
};

/// One module: a whole input, or a member of an archive.
struct Unit<'ir, 'a> {
    input: Input<'a>,
    is_member: bool,
    opened: Option<Opened<'ir, 'a>>,
    /// Its symbols that are needed, and how many of them have been loaded.
    wanted: Vec<String>,
    loaded: usize,
}

struct Search<'ir, 'a> {
    context: &'ir Context,
    units: Vec<Unit<'ir, 'a>>,
    /// The unit that defines each symbol that is not wanted yet.
    owners: Map<String, usize>,
}

/// The modules to link, each with the name of its input. It replaces the globs in `options` with the names they mean.
pub fn read<'ir, 'a>(
    context: &'ir Context,
    inputs: &[Input<'a>],
    options: &mut Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<(Module<'ir>, &'a str)>, Diagnostic> {
    let mut search = Search { context, units: Vec::new(), owners: Map::default() };
    // What a whole module defines is never taken from an archive.
    let (archives, modules): (Vec<_>, Vec<_>) = inputs.iter().copied().partition(is_archive);
    for input in modules {
        search.add_module(input)?;
    }
    let mut program = 0..0;
    for (number, input) in archives.iter().enumerate() {
        let start = search.units.len();
        search.add_archive(input)?;
        if number == 0 && is_archive(&inputs[0]) {
            program = start..search.units.len();
        }
    }
    if !program.is_empty() {
        search.want_roots(program, options)?;
    }
    search.load_wanted(options)?;
    search.units.into_iter().filter(|unit| !unit.wanted.is_empty()).map(|unit| unit.finish(warnings)).collect()
}

fn visible_definitions(module: ir::Module<'_>) -> impl Iterator<Item = ir::Value<'_>> {
    let is_visible = |symbol: &ir::Value<'_>| matches!(symbol.linkage(), Linkage::External | Linkage::Interposable);
    module.symbols().into_iter().filter(|symbol| !symbol.is_declaration()).filter(is_visible)
}

impl<'ir, 'a> Search<'ir, 'a> {
    fn add_module(&mut self, input: Input<'a>) -> Result<(), Diagnostic> {
        let mut unit = Unit::new(input, false);
        let opened = unit.open(self.context)?;
        opened.load_all()?;
        let defined: Vec<_> = visible_definitions(opened.module()).map(ir::Value::name).collect();
        unit.wanted = opened.module().symbols().into_iter().map(ir::Value::name).collect();
        self.add(unit, defined);
        Ok(())
    }

    fn add_archive(&mut self, input: &Input<'a>) -> Result<(), Diagnostic> {
        for member in archive::members(input)? {
            let mut unit = Unit::new(Input::new(input.name, member.bitcode), true);
            let defined = match member.symbols {
                Some(symbols) => symbols.iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect(),
                None => visible_definitions(unit.open(self.context)?.module()).map(ir::Value::name).collect(),
            };
            self.add(unit, defined);
        }
        Ok(())
    }

    fn add(&mut self, unit: Unit<'ir, 'a>, defined: Vec<String>) {
        for name in defined {
            self.owners.entry(name).or_insert(self.units.len());
        }
        self.units.push(unit);
    }

    fn want(&mut self, name: &str) {
        if let Some((name, owner)) = self.owners.remove_entry(name) {
            self.units[owner].wanted.push(name);
        }
    }

    fn want_roots(&mut self, program: std::ops::Range<usize>, options: &mut Options) -> Result<(), Diagnostic> {
        let (mut own, mut marked, mut likely) = (Vec::new(), Vec::new(), Vec::new());
        for unit in &mut self.units[program.clone()] {
            for symbol in visible_definitions(unit.open(self.context)?.module()) {
                let name = symbol.name();
                if roots::is_kernel(symbol, &Options::default()) {
                    marked.push(name.clone());
                } else if could_be_kernel(symbol) && !matches_any(&options.exports, &name) {
                    likely.push(name.clone());
                }
                own.push(name);
            }
        }
        let mut others: Vec<_> = self.owners.keys().filter(|name| rust::is_named_by_user(name)).cloned().collect();
        others.sort();
        let unmangled: Vec<_> = own.iter().filter(|name| rust::is_named_by_user(name)).cloned().collect();
        for globs in [&mut options.kernels, &mut options.exports] {
            *globs = globs.iter().flat_map(|glob| resolve(glob, [&unmangled, &own, &others])).collect();
        }
        if options.kernels.is_empty() {
            options.kernels = likely;
        }
        let roots = [&marked[..], &options.kernels, &options.exports].concat();
        if roots.is_empty() {
            return Err(Diagnostic::error(format!("`{}` has no kernel", self.units[program.start].input.name)).help(
                "mark one with `#[xelower_device::kernel]`, or write a `#[unsafe(no_mangle)]` function that returns nothing",
            ));
        }
        if let Some(glob) = roots.iter().find(|name| !self.owners.contains_key(*name)) {
            let help = format!("{}; the crate has: {}", rust::HOW_TO_EXPORT, unmangled.join(", "));
            return Err(Diagnostic::error(format!("no function matches the glob `{glob}`")).help(help));
        }
        roots.iter().for_each(|name| self.want(name));
        Ok(())
    }

    fn load_wanted(&mut self, options: &Options) -> Result<(), Diagnostic> {
        while let Some(unit) = self.units.iter_mut().find(|unit| unit.loaded < unit.wanted.len()) {
            for (name, is_supplied) in unit.load_wanted(self.context)? {
                let is_standard = |&owner: &usize| rust::is_standard_library(self.units[owner].input.name);
                let is_replaced = is_supplied && self.owners.get(&name).is_some_and(is_standard);
                if !is_replaced && !rust::is_printer(&name) && !matches_any(&options.imports, &name) {
                    self.want(&name);
                }
            }
        }
        Ok(())
    }
}

fn could_be_kernel(symbol: ir::Value<'_>) -> bool {
    let returns_nothing = |function: ir::Function<'_>| {
        let has_hidden_result = !function.parameters().is_empty() && function.has_attribute(Slot::Parameter(0), "sret");
        unlaunchable(function).is_none() && !has_hidden_result
    };
    rust::is_named_by_user(&symbol.name())
        && symbol.aliasee().unwrap_or(symbol).as_function().is_some_and(returns_nothing)
}

/// What a glob matches in the first of the lists where it matches anything, so that `*` does not mean all of `core`.
fn resolve(glob: &String, lists: [&Vec<String>; 3]) -> Vec<String> {
    let matching = |names: &Vec<String>| -> Vec<_> {
        names.iter().filter(|name| matches_any(std::slice::from_ref(glob), name)).cloned().collect()
    };
    lists.into_iter().map(matching).find(|names| !names.is_empty()).unwrap_or_else(|| vec![glob.clone()])
}

impl<'ir, 'a> Unit<'ir, 'a> {
    fn new(input: Input<'a>, is_member: bool) -> Self {
        Self { input, is_member, opened: None, wanted: Vec::new(), loaded: 0 }
    }

    fn open(&mut self, context: &'ir Context) -> Result<&Opened<'ir, 'a>, Diagnostic> {
        if self.opened.is_none() {
            self.opened = Some(Opened::new(context, self.input.name, self.input.bytes)?);
        }
        Ok(self.opened.as_ref().expect("it was just opened"))
    }

    /// Loads what the newly wanted symbols reach. Gives those that it only declares, and whether the pipeline can do
    /// without the definition of each.
    fn load_wanted(&mut self, context: &'ir Context) -> Result<Vec<(String, bool)>, Diagnostic> {
        let new: Set<_> = self.wanted[self.loaded..].iter().cloned().collect();
        self.loaded = self.wanted.len();
        let opened = self.open(context)?;
        let mut roots = opened.module().symbols();
        roots.retain(|symbol| new.contains(&symbol.name()) || is_constructor_list(*symbol));
        let is_supplied = |function| dialect::is_stop(function) || dialect::routine(function).is_some();
        let declared = opened.load_reached(&roots)?.symbols.into_iter().filter(|symbol| symbol.is_declaration());
        Ok(declared.map(|symbol| (symbol.name(), symbol.as_function().is_some_and(is_supplied))).collect())
    }

    /// Drops what is not needed, so that the linker cannot take a stub for a definition.
    fn finish(self, warnings: &mut Vec<Diagnostic>) -> Result<(Module<'ir>, &'a str), Diagnostic> {
        let module = self.opened.expect("a unit that is wanted is open").finish(warnings)?;
        if self.is_member {
            let (handle, wanted) = (ir::Module::from_inkwell(&module), Set::from_iter(self.wanted));
            for symbol in handle.symbols().into_iter().filter(|it| !it.is_declaration() && !is_constructor_list(*it)) {
                match symbol.linkage() {
                    Linkage::Appending if !symbol.is_used() => symbol.erase_symbol(),
                    _ if wanted.contains(&symbol.name()) => symbol.make_external(),
                    _ => symbol.make_internal(),
                }
            }
            handle.run_llvm_passes("globaldce");
        }
        Ok((module, self.input.name))
    }
}

fn is_constructor_list(symbol: ir::Value<'_>) -> bool {
    symbol.linkage() == Linkage::Appending && symbol.name() == "llvm.global_ctors"
}
