//! CUDA and HIP on every way, their maths libraries, and hashcat as CUDA.

use xelower_harness::corpus::HASHCAT_MODULES;
use xelower_harness::cuda::{self, Way, hashcat, maths};
use xelower_harness::script::parallel_map;
use xelower_harness::{Result, Xelower};

/// With `XELOWER_WAYS` set, only the ways whose description holds each of its words.
pub fn kernels(xelower: &Xelower) -> Result<bool> {
    let mut runs = Vec::new();
    for (name, suite) in
        [("blocks", cuda::BLOCKS), ("warps", cuda::WARPS), ("nvvm", cuda::NVVM), ("amdgcn", cuda::AMDGCN)]
    {
        for (&front_end, level) in suite.front_ends.iter().flat_map(|it| [(it, "-O0"), (it, "-O2")]) {
            for flags in [&["-O0"], &["-O2"]] {
                runs.extend(["dg2", "bmg"].map(|device| (name, suite, Way { front_end, level, device, flags })));
            }
        }
    }
    let wanted = std::env::var("XELOWER_WAYS").unwrap_or_default();
    runs.retain(|(name, _, way)| wanted.split_whitespace().all(|word| format!("{name} {way}").contains(word)));
    let outcomes = parallel_map(&runs, |(name, suite, way)| {
        let outcome =
            suite.run(xelower, *way).inspect_err(|error| println!("FAIL {name}: {:.3000}", format!("{error:#}")));
        outcome.inspect(|count| println!("{count} kernels of {name} are right: {way}")).is_ok()
    });
    Ok(!outcomes.is_empty() && outcomes.into_iter().all(|is_right| is_right))
}

/// With `XELOWER_FUNCTIONS` set, only those whose names hold one of its words.
pub fn libraries(xelower: &Xelower) -> Result<bool> {
    let mut functions = maths::functions()?;
    if let Ok(parts) = std::env::var("XELOWER_FUNCTIONS") {
        functions.retain(|function| parts.split_whitespace().any(|part| function.name.contains(part)));
    }
    let mut are_right = true;
    for device in ["bmg", "dg2"] {
        functions.retain(|function| device == "bmg" || !function.needs_fp64());
        let batches: Vec<_> = functions.chunks(12).collect();
        let outcomes = parallel_map(&batches, |batch| maths::failures(xelower, batch, device));
        let failures = outcomes.into_iter().collect::<Result<Vec<_>>>()?.concat();
        failures.iter().for_each(|failure| println!("FAIL {failure}"));
        println!(
            "{} of {} functions agree with the host's on {device}",
            functions.len() - failures.len(),
            functions.len()
        );
        are_right &= failures.is_empty();
    }
    Ok(are_right)
}

pub fn hashcat(xelower: &Xelower) -> Result<bool> {
    hashcat::gives_digests(xelower, "bmg")?;
    println!("hashcat's SHA-256 gives the standard's digests on bmg");
    for (module, outcome) in
        HASHCAT_MODULES.iter().zip(parallel_map(&HASHCAT_MODULES, |it| hashcat::builds(xelower, it, "bmg")))
    {
        println!("{module} builds for bmg, with {} kernels", outcome?);
    }
    Ok(true)
}
