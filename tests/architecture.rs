//! Holds the imports in `src/` to the layers that `docs/architecture.md` states.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{Item, ItemMod, ItemUse, UseTree, visit::Visit};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A path from the crate's root, such as `["ir", "Value"]`.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    /// All that it names elsewhere in the crate.
    imports: Vec<Name>,
    children: Vec<String>,
    has_functions: bool,
}

struct Reader<'a> {
    here: &'a [String],
    module: Module,
}

impl Reader<'_> {
    fn add(&mut self, path: &[String]) {
        let steps_up = path.iter().take_while(|&part| part == "super").count();
        match path[0].as_str() {
            "crate" => self.module.imports.push(path[1..].to_vec()),
            "super" => self.module.imports.push([&self.here[..self.here.len() - steps_up], &path[steps_up..]].concat()),
            _ => {}
        }
    }

    fn add_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(prefix, item)),
            UseTree::Name(name) => self.add(&with(&name.ident)),
            UseTree::Rename(rename) => self.add(&with(&rename.ident)),
            UseTree::Glob(_) => self.add(prefix),
        }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A single word is a visibility, as in `pub(crate)`.
        if path.segments.len() > 1 {
            self.add(&path.segments.iter().map(|part| part.ident.to_string()).collect::<Vec<_>>());
        }
        syn::visit::visit_path(self, path);
    }

    /// Unit tests may use any layer.
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let is_test = |it: &syn::Attribute| it.meta.require_list().is_ok_and(|list| list.tokens.to_string() == "test");
        if item.content.is_none() && !item.attrs.iter().any(is_test) {
            self.module.children.push(item.ident.to_string());
        }
    }
}

fn modules() -> BTreeMap<Name, Module> {
    let (mut modules, mut pending) = (BTreeMap::new(), vec![Name::new()]);
    while let Some(name) = pending.pop() {
        let stem = Path::new(ROOT).join("src").join(if name.is_empty() { "lib".into() } else { name.join("/") });
        let text = fs::read_to_string(stem.with_extension("rs")).or_else(|_| fs::read_to_string(stem.join("mod.rs")));
        let file = syn::parse_file(&text.unwrap()).unwrap();
        let mut reader = Reader { here: &name, module: Module::default() };
        reader.visit_file(&file);
        let module = Module { has_functions: file.items.iter().any(|it| matches!(it, Item::Fn(_))), ..reader.module };
        pending.extend(module.children.iter().map(|child| [&name[..], std::slice::from_ref(child)].concat()));
        modules.insert(name, module);
    }
    modules
}

/// Each import, as the module that has it and the module that it comes from.
fn edges(modules: &BTreeMap<Name, Module>) -> BTreeSet<(&[String], &[String])> {
    let mut edges = BTreeSet::new();
    for (name, module) in modules {
        for import in &module.imports {
            let source = (0..=import.len()).rev().find(|&length| modules.contains_key(&import[..length]));
            edges.insert((&name[..], &import[..source.expect("the root at least")]));
        }
    }
    edges
}

/// The row of each top-level module in the page's first table, counted from the top.
fn rows() -> BTreeMap<String, usize> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| `src/")).take_while(|line| line.starts_with('|'));
    let mut rows = BTreeMap::new();
    for (row, line) in table.enumerate() {
        for path in line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2) {
            assert!(Path::new(ROOT).join(path).exists(), "the page names {path}");
            rows.insert(path["src/".len()..].trim_end_matches('/').trim_end_matches(".rs").to_owned(), row);
        }
    }
    rows
}

#[test]
fn each_row_uses_only_the_rows_below_it() {
    let (modules, rows) = (modules(), rows());
    let place = |name: &[String]| name.first().map_or("lib".to_owned(), String::clone);
    let row = |name: &[String]| *rows.get(&place(name)).unwrap_or_else(|| panic!("the page lacks {}", place(name)));
    let edges = edges(&modules);
    assert!(edges.len() > 500, "the imports were not found");
    let upward = edges.iter().filter(|(from, to)| place(from) != place(to) && row(from) >= row(to));
    assert_eq!(upward.collect::<Vec<_>>(), [] as [&(_, _); 0]);
}

#[test]
fn no_pass_uses_another() {
    let modules = modules();
    // A folder with no code of its own only gathers the passes of a group.
    let pass = |name: &[String]| {
        let is_code = |&length: &usize| modules[&name[..length]].has_functions;
        (name.first()? == "passes").then(|| (2..=name.len()).find(is_code).map(|length| name[..length].to_vec()))?
    };
    let between_passes: Vec<_> =
        edges(&modules).into_iter().filter_map(|(from, to)| pass(from).zip(pass(to))).collect();
    assert!(!between_passes.is_empty(), "a pass that is a folder uses its own files");
    // The table of faults is no pass.
    assert_eq!(
        between_passes.into_iter().filter(|(from, to)| from != to && to[to.len() - 1] != "faults").collect::<Vec<_>>(),
        []
    );
}

#[test]
fn no_two_modules_use_each_other_unless_one_holds_the_other() {
    let modules = modules();
    let edges = edges(&modules);
    let apart = edges.iter().filter(|(from, to)| from < to && !to.starts_with(from));
    assert_eq!(apart.filter(|&&(from, to)| edges.contains(&(to, from))).collect::<Vec<_>>(), [] as [&(_, _); 0]);
}
