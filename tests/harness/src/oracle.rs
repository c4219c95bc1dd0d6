//! IGC as the oracle: its module before a pass goes through xelower's pass, and each function body
//! must come out as in its module after that pass.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use anyhow::{Context, Result, bail, ensure};

use crate::corpus::Source;
use crate::listing::{self, split_name};
use crate::{Listing, Xelower, opt};

/// The version of Debian 12's IGC, which sets the number of operands of a fence.
const IGC_VERSION: &str = "1.0.12504";

/// A pass that both compilers have.
#[derive(Clone, Copy)]
pub struct Pass {
    ours: &'static str,
    igcs: &'static str,
    /// How the names of the builtins that it resolves begin.
    builtins: &'static [&'static str],
}

/// `igc-resolve-atomics`.
pub const ATOMICS: Pass =
    Pass { ours: "igc-resolve-atomics", igcs: "ResolveOCLAtomics", builtins: &["__builtin_IB_atomic_"] };

/// `igc-image-sampler-resolution`.
pub const IMAGES: Pass = Pass {
    ours: "igc-image-sampler-resolution",
    igcs: "ResolveSampledImageBuiltins",
    builtins: &["__builtin_IB_get_image", "__builtin_IB_get_sampler"],
};

/// Compares the two on `source`. Returns how many builtin calls IGC's pass resolved.
pub fn compare(xelower: &Xelower, pass: Pass, source: &Source, device: &str) -> Result<usize> {
    let build = source.intel_route().dump_each_pass().build(device)?;
    // The dumps are numbered in the order of the passes.
    let mut dumps = build.dumps_ending_in(".ll")?;
    dumps.retain(|path| path.to_string_lossy().contains("_Unify_after_"));
    let wanted = format!("_after_{}.ll", pass.igcs);
    let first_run = dumps.windows(2).find(|pair| pair[1].to_string_lossy().ends_with(&wanted));
    let pair = first_run.with_context(|| format!("IGC left no dump of {}", pass.igcs))?;
    let (before, after) = (fs::read_to_string(&pair[0])?, fs::read_to_string(&pair[1])?);

    let ours = bodies(&xelower.text(&before, &["--passes", pass.ours, "--igc", IGC_VERSION])?)?;
    let igcs = bodies(&after)?;
    ensure!(ours.keys().eq(igcs.keys()), "functions {:?}, but IGC has {:?}", ours.keys(), igcs.keys());
    for ((name, ours), igcs) in ours.iter().zip(igcs.values()) {
        if let Some((ours, igcs)) = ours.iter().zip(igcs).find(|(ours, igcs)| ours != igcs) {
            bail!("`{name}` differs:\n  xelower: {ours}\n  IGC:     {igcs}");
        }
        ensure!(ours.len() == igcs.len(), "`{name}` differs in length");
    }

    let calls = |text: &str| {
        let calls = text.lines().filter_map(listing::call);
        calls.filter(|call| pass.builtins.iter().any(|name| call.callee.starts_with(name))).count()
    };
    Ok(calls(&before) - calls(&after))
}

/// Each function's lines, without the differences that mean nothing.
fn bodies(module: &str) -> Result<BTreeMap<String, Vec<String>>> {
    // Reading typed pointers as opaque ones leaves casts that do nothing.
    let text = opt(module, &["-passes=instsimplify"])?;
    let functions = Listing::new(&text).functions.into_iter();
    Ok(functions.map(|(name, function)| (name.to_owned(), normalize(function.body))).collect())
}

fn normalize(mut body: Vec<&str>) -> Vec<String> {
    // IGC's lock set-up pushes the allocas out of the entry block. xelower leaves them there.
    body.sort_by_key(|line| !line.contains(" = alloca "));
    let mut numbers = HashMap::new();
    let lines = body.into_iter().filter_map(|line| line.split([';', '!']).next());
    lines
        .map(|line| line.trim_end_matches([' ', ',']))
        .filter(|line| !line.is_empty())
        .map(|line| match line.strip_suffix(':') {
            Some(label) => format!("%{label}:"),
            // IGC's lock set-up calls builtins by a convention that is not their declaration's.
            None => with_opaque_suffixes(&line.replace("call spir_func ", "call ")),
        })
        .map(|line| {
            // Attribute groups are numbered across the module.
            let line = line.rsplit_once(" #").map_or(line.as_str(), |(code, _)| code);
            let mut pieces = line.split('%');
            let mut renamed = pieces.next().unwrap_or_default().to_owned();
            for (name, rest) in pieces.map(split_name) {
                let next = numbers.len();
                renamed += &format!("%{}{rest}", numbers.entry(name.to_owned()).or_insert(next));
            }
            renamed
        })
        .collect()
}

/// IGC's `intatomicraw.i32.p3i32.i32` is `intatomicraw.i32.p3.i32` with opaque pointers.
fn with_opaque_suffixes(line: &str) -> String {
    let Some(call) = listing::call(line).filter(|call| call.callee.starts_with("llvm.genx.")) else {
        return line.to_owned();
    };
    let parts = call
        .callee
        .split('.')
        .map(|part| ["p1", "p3"].into_iter().find(|space| part.starts_with(space)).unwrap_or(part));
    line.replace(call.callee, &parts.collect::<Vec<_>>().join("."))
}
