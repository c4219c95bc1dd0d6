//! What the front ends for NVIDIA's and AMD's GPUs write, as tables on one set of [`operations`].
//!
//! A row holds some names, as patterns in which `{a,b}` stands for each choice; their [`signature`]; and what they
//! build. Words of a name such as `rz`, `ftz` and `sat` mean the same in every table: see [`Call`].

pub mod amdgpu;
mod call;
mod libdevice;
pub mod nvvm;
mod ocml;
pub mod operations;
pub mod ptx;
pub mod signature;

use std::sync::LazyLock;

pub use self::call::{Call, Row};
use super::machine::Machine;
use crate::{
    analysis::local_memory::is_dynamic,
    ir::{Map, Module, Value},
    target::{builtins::expand, legal::Obstacle},
};

/// The work-items of a warp, which AMD calls a wave.
pub const WARP_SIZE: u32 = 32;

/// One vendor's namespace.
pub struct Table {
    prefix: &'static str,
    /// The rows, under the headings that the manual gives them.
    topics: &'static [(&'static str, &'static [Row])],
    refused: &'static [Refused],
}

/// How some names start, as patterns; what they are; and what to do in their place.
type Refused = (&'static str, &'static str, &'static str);

const TABLES: [&Table; 5] = [&nvvm::TABLE, &libdevice::TABLE, &amdgpu::TABLE, &ocml::MATHS, &ocml::KERNEL_LIBRARY];

impl Table {
    fn names(&self) -> impl Iterator<Item = (String, &'static Row)> {
        let rows = self.topics.iter().flat_map(|(_, rows)| *rows);
        let prefix = self.prefix;
        rows.flat_map(move |row| expand(row.0).map(move |name| (format!("{prefix}{name}"), row)))
    }

    /// Why a name that has no row cannot be translated. `shown` is how the message spells it.
    fn refusal(&self, name: &str, shown: &str) -> Obstacle {
        let name = name.strip_prefix(self.prefix).unwrap_or(name);
        match self.refused.iter().find(|(starts, ..)| expand(starts).any(|start| name.starts_with(&start))) {
            Some((_, what, remedy)) => Obstacle::of(format!("{shown} is {what}, which cannot be translated"), remedy),
            None => Obstacle::of(
                format!("{shown} has no translation for Intel's GPUs"),
                "write it in plain code, or with what the manual's page on front ends lists",
            ),
        }
    }
}

/// The row for a function. `None` if the symbol is in no vendor's namespace.
pub fn find(symbol: &str) -> Option<Result<&'static Row, Obstacle>> {
    static INDEX: LazyLock<Map<String, &Row>> = LazyLock::new(|| TABLES.into_iter().flat_map(Table::names).collect());
    let table = TABLES.iter().find(|table| symbol.starts_with(table.prefix))?;
    let row = std::iter::successors(Some(symbol), |name| without_overload(name)).find_map(|name| INDEX.get(name));
    Some(row.copied().ok_or_else(|| table.refusal(symbol, &format!("`{symbol}`"))))
}

/// An intrinsic's name without a last type, such as `.v2f16` or `.p0`.
fn without_overload(name: &str) -> Option<&str> {
    let (rest, suffix) = name.rsplit_once('.')?;
    let letters = suffix.replace(|letter: char| letter.is_ascii_digit(), "");
    (letters != suffix && ["i", "f", "bf", "p", "vi", "vf", "vbf"].contains(&letters.as_str())).then_some(rest)
}

/// Whether the module's kernels follow CUDA's rules for warps and barriers. HIP for SPIR-V has no triple of its own,
/// and may show only in a variable that nothing uses.
pub fn has_warps(module: Module<'_>) -> bool {
    let starts = ["__hip_cuid_", nvvm::TABLE.prefix, amdgpu::TABLE.prefix, ocml::KERNEL_LIBRARY.prefix];
    let tells = |symbol: Value<'_>| {
        let name = symbol.name();
        starts.iter().any(|start| name.starts_with(start))
            || (symbol.is_declaration() && symbol.as_global().is_some_and(is_dynamic))
    };
    Machine::of(module) == Machine::OtherGpu || module.symbols().into_iter().any(tells)
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::manual::expect_section;

    fn in_code(patterns: &str) -> String {
        patterns.split_whitespace().map(|pattern| format!("`{pattern}`")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_manual_lists_every_row() {
        let (mut known, mut refused) =
            (String::new(), "| Names that start with | Are | Remedy |\n|---|---|---|\n".to_owned());
        for table in TABLES.into_iter().chain([&ptx::TABLE]) {
            let title = if table.prefix.is_empty() { "PTX".to_owned() } else { format!("`{}`", table.prefix) };
            writeln!(known, "\n| {title} | Names |\n|---|---|").unwrap();
            for (topic, rows) in table.topics {
                let mut names: Vec<_> = rows.iter().map(|row| in_code(row.0)).collect();
                names.dedup();
                writeln!(known, "| {topic} | {} |", names.join(" ")).unwrap();
            }
            for (starts, what, remedy) in table.refused {
                writeln!(refused, "| {title}: {} | {what} | {remedy} |", in_code(starts)).unwrap();
            }
        }
        expect_section("front-ends.md", "translated", &(known + "\n"));
        expect_section("front-ends.md", "refused", &refused);
    }

    #[test]
    fn no_name_has_two_rows() {
        let mut names: Vec<_> = TABLES.into_iter().flat_map(Table::names).map(|(name, _)| name).collect();
        names.sort();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
