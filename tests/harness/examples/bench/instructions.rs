//! The GPU instructions that today's IGC makes of each route's output, over darktable and hashcat.

use anyhow::Result;
use xelower_harness::corpus::{self, Source};
use xelower_harness::script::parallel_map;
use xelower_harness::{Igc, Xelower, checks};

use crate::measure::within;

const DEVICE: &str = "dg2";

/// A peer that cannot build a module has no count.
struct Counts {
    ours: u64,
    stock: Option<u64>,
    intel: Option<u64>,
}

pub fn against_stock(xelower: &Xelower) -> Result<bool> {
    let mut sources = vec![corpus::hashcat("m00000_a0-pure")?];
    sources.extend(corpus::darktable_modules()?);
    let count = |source: &Source| -> Result<Counts> {
        Ok(Counts {
            ours: checks::builds(xelower, source, DEVICE, Igc::New)?.instructions(),
            stock: checks::stock_builds(source, DEVICE, Igc::New).ok().map(|build| build.instructions()),
            intel: source.intel_route().igc(Igc::New).build(DEVICE).ok().map(|build| build.instructions()),
        })
    };
    let counts = parallel_map(&sources, count).into_iter().collect::<Result<Vec<_>>>()?;

    println!("{:24}{:>10}{:>10}{:>10}", "module", "xelower", "stock", "Intel");
    for (source, Counts { ours, stock, intel }) in sources.iter().zip(&counts) {
        let [stock, intel] = [stock, intel].map(|count| count.map_or("fails".to_owned(), |n| n.to_string()));
        println!("{:24}{ours:>10}{stock:>10}{intel:>10}", source.name);
    }
    let ratio = |rows: &[Counts], route: &str, peer: fn(&Counts) -> Option<u64>| {
        let pairs: Vec<_> = rows.iter().filter_map(|row| Some((row.ours, peer(row)?))).collect();
        let (ours, theirs) = pairs.iter().fold((0, 0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1));
        println!("the {} modules that {route} builds: {ours} against {theirs}", pairs.len());
        ours as f64 / theirs as f64
    };
    let (hashcat, darktable) = counts.split_at(1);
    let hashcat = within("hashcat", ratio(hashcat, "Intel's route", |row| row.intel), 1.1);
    let darktable = within("darktable", ratio(darktable, "Intel's route", |row| row.intel), 1.0);
    Ok(within("all", ratio(&counts, "the stock route", |row| row.stock), 1.02) && hashcat && darktable)
}
