//! Seeded fuzzing of the parsers that this crate has of its own. None may panic or hang on any text.

use fastrand::Rng;

use crate::{
    options::{Options, matches_any},
    passes::expand_builtins,
    target::{
        device::Device,
        genisa::builtin::{AtomicBuiltin, is_sampled_image_producer},
        igc::IgcVersion,
        mangling,
    },
};

const CASES: usize = 20_000;
/// Pieces that mean something to a parser, or that strain it: huge lengths, wide characters, deep prefixes.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "_Z", "_", "P", "U3AS", "S_", "S9_", "SZZZZZZZZZZZZZZ_", "Dv", "V", "K", "N", "E", "0", "7", "4294967296",
    "18446744073709551615", "99999999999999999999", "é", "𝕏", "İ", "\0", " ", ";", "=", ".", "-", "*", "?", "<", ">",
];

/// Texts that are a few edits away from one of `seeds`.
fn mutations(seeds: &[impl AsRef<str>]) -> impl Iterator<Item = String> {
    let mut rng = Rng::with_seed(1);
    (0..CASES).map(move |_| {
        let mut text: Vec<_> = rng.choice(seeds).unwrap().as_ref().chars().collect();
        for _ in 0..rng.usize(..4) {
            let start = rng.usize(..=text.len());
            let end = text.len().min(start + rng.usize(..4));
            let inserted = match rng.u32(..100) {
                0 => rng.choice(PIECES).unwrap().repeat(500),
                1..20 => String::new(),
                20..40 => rng.choice(seeds).unwrap().as_ref().chars().skip(rng.usize(..30)).take(8).collect(),
                40..60 => rng.alphanumeric().into(),
                _ => (*rng.choice(PIECES).unwrap()).into(),
            };
            text.splice(start..end, inserted.chars());
        }
        text.into_iter().collect()
    })
}

#[test]
fn symbol_names() {
    let seeds = [
        "_Z10atomic_addPU3AS1Vii",
        "_Z8atom_maxPU3AS3Vmm",
        "_Z39atomic_compare_exchange_strong_explicitPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_12memory_scope",
        "_Z18__spirv_AtomicIAddPU3AS1iN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi",
        "_Z20__spirv_SampledImage14ocl_image2d_ro11ocl_sampler",
        "_Z3fmaDv4_fS_S_",
        "_ZN4core9panicking5panic17h0123456789abcdefE",
        "_RNvCs1234_7mycrate3foo",
    ];
    let mut atomics = 0;
    for symbol in mutations(&seeds) {
        assert!(symbol.contains(mangling::base_name(&symbol)), "{symbol}");
        assert!(symbol.starts_with(['_', 'Z', 'R']) || mangling::demangle(&symbol) == symbol, "{symbol}");
        assert!(mangling::parameters(&symbol).is_none_or(|all| all.len() < symbol.len()), "{symbol}");
        assert!(!is_sampled_image_producer(&symbol) || symbol.contains("spirv_"), "{symbol}");
        if expand_builtins::is_atomic_builtin(&symbol) {
            assert!(symbol.contains("atom") || symbol.contains("Atomic"), "{symbol}");
            atomics += 1;
        }
    }
    assert!(atomics > CASES / 10, "the mutations stray too far to test much");
}

#[test]
fn igc_builtin_names() {
    let seeds: Vec<_> = AtomicBuiltin::all().map(|builtin| builtin.to_string()).collect();
    for name in mutations(&seeds) {
        let spelled = AtomicBuiltin::from_name(&name).map(|builtin| builtin.to_string());
        assert_eq!(spelled.as_ref(), seeds.iter().find(|&seed| *seed == name));
    }
}

#[test]
fn pass_parameters() {
    for text in mutations(&["device=pvc;portable", "kernel=k_*;export=a?b*c;explain", "igc=1.0.12504;bindless-images"])
    {
        match text.parse::<Options>() {
            Ok(options) => {
                assert!(!options.portable || text.contains("portable"), "{text}");
                // A glob's own text is one of the names that it matches.
                assert!(options.kernels.iter().all(|glob| matches_any(&options.kernels, glob)), "{text}");
            }
            Err(message) => assert!(message.contains('`'), "{text}: {message}"),
        }
    }
}

#[test]
fn device_names_and_versions() {
    for text in mutations(&["dg2", "acm-g11", "Intel(R) Arc(TM) A770 Graphics", "1.0.17657", "2.5"]) {
        if let Err(message) = text.parse::<Device>() {
            assert!(
                message.contains(&text) && (message.contains("tgllp") || message.contains("ambiguous")),
                "{message}"
            );
        }
        assert!(text.parse::<IgcVersion>().is_err() || text.is_ascii(), "{text}");
    }
}
