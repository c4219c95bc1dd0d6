//! The tables that `--list-passes` and `--list-devices` print.

use crate::{
    driver::plan,
    target::device::{Capabilities, Device},
};

/// The heading of a column of the device table, what it means, and who has it.
type Feature = (&'static str, &'static str, fn(&Capabilities) -> bool);

const FEATURES: &[Feature] = &[
    ("fp64", "double precision", |it| it.fp64),
    ("i16", "16-bit integer atomics", |it| it.atomics_16),
    ("f16-minmax", "atomic minimum and maximum of half", |it| it.half_min_max),
    ("f32-add", "atomic float add in global memory", |it| it.global_float_add),
    ("f64-add", "atomic double add in global memory", |it| it.global_double_add),
    ("local-cas64", "64-bit compare-exchange in local memory", |it| it.local_cmpxchg_64),
    ("local-f32-add", "atomic float add in local memory", |it| it.local_float_add),
];

pub fn passes() -> String {
    table(plan::stages().map(|stage| vec![stage.name.into(), stage.summary.into()]))
}

pub fn devices() -> String {
    let headings = ["device"].into_iter().chain(FEATURES.iter().map(|&(heading, ..)| heading));
    let headings =
        headings.chain(["local", "group", "sub-groups", "products", "other names"]).map(String::from).collect();
    let rows = Device::ALL.iter().map(|device| {
        let capabilities = device.capabilities();
        let mut row = vec![device.name().to_owned()];
        row.extend(FEATURES.iter().map(|(.., has)| if has(&capabilities) { "yes" } else { "-" }.to_owned()));
        row.push(format!("{} KiB", capabilities.local_bytes >> 10));
        row.push(capabilities.work_group_size.to_string());
        row.push(capabilities.sub_group_sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(","));
        row.extend([device.description().to_owned(), device.aliases().join(" ")]);
        row
    });
    let legend = table(FEATURES.iter().map(|&(heading, meaning, _)| vec![format!("  {heading}"), meaning.into()]));
    let devices = table(std::iter::once(headings).chain(rows));
    format!("{devices}\n{legend}\nAn atomic that a device lacks becomes a loop or a lock; --explain shows which.\n")
}

fn table(rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = rows.collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column))).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
