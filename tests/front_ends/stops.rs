//! The one rule for panics, throws and aborts.

use serde_json::Value;
use xelower_harness::{Launch, Report, Result, Route, rustc};

use crate::{KERNELS, bitcode, xelower};

const WITH_STATUS: &[&str] = &["--kernel", "k_*", "--panic-status"];

const FAILURES: &str = r#"#include <cassert>
    #include <cstdio>
    #include <cstdlib>
    #include <optional>
    #include <stdexcept>
    #include <string>
    struct Failure { const char *text; int code; };
    [[noreturn]] void report_elsewhere(const char *text);
    [[noreturn, gnu::noinline]] static void give_up(int *out) { *out = 50; fprintf(stderr, "gave up %d", *out); exit(1); }
    KERNEL k_a(int *out, int way) {
        switch (way) {
        case 1: throw std::runtime_error("plain");
        case 2: throw Failure{"own type", way};
        case 3: throw std::invalid_argument("built " + std::to_string(*out));
        case 4: *out = 40; printf("seen %d\n", way); abort();
        case 5: give_up(out);
        case 6: assert(*out == 99); break;
        case 7: *out = (*out ? std::optional(1) : std::nullopt).value(); break;
        case 8: report_elsewhere("undefined");
        case 9: *out = 90; asm volatile("ud2"); __builtin_unreachable();
        }
        *out = 1;
    }"#;

fn sites(report: &Report) -> &[Value] {
    report.more["panic_sites"].as_array().expect("a list")
}

#[test]
fn what_the_host_can_see_happens_before_a_stop_and_its_text_is_reported() -> Result<()> {
    let outcomes = [
        (0, Some("plain")),
        (0, Some("own type")),
        (0, Some("built ")),
        (40, None),
        (50, Some("gave up %d")),
        (0, Some("*out == 99")),
        (0, None),
        (0, Some("undefined")),
        (90, None),
    ];
    for (level, route) in [("-O0", Route::Gpu("dg2")), ("-O2", Route::Gpu("bmg"))] {
        let (mut program, report) = xelower().program_and_report(bitcode(FAILURES, &[level])?, route, WITH_STATUS)?;
        let launch = |way: i32| Launch::new("k_a").buffer(&[0]).value(way).buffer(&[0; 3]);
        assert_eq!(program.run(&launch(0))?.buffer::<i32>(0), [1]);
        for (way, (written, text)) in (1..).zip(outcomes) {
            let after = program.run(&launch(way))?;
            let status = after.buffer::<u32>(2);
            let site = &sites(&report)[status[2] as usize];
            let found = (after.buffer::<i32>(0)[0], status[0], site["message"].as_str());
            assert_eq!(found, (written, 1, text), "way {way} at {level}: {site}");
        }
        assert_eq!(program.printed()?, "seen 4\n");
    }
    Ok(())
}

#[test]
fn a_write_after_what_needs_the_host_is_not_dropped() -> Result<()> {
    let source = "void log_it(); KERNEL k_a(int *out) { if (*out) { log_it(); *out = 2; __builtin_abort(); } }";
    for level in ["-O0", "-O2"] {
        assert!(xelower().errors(bitcode(source, &[level])?, KERNELS)?.contains("undefined function `log_it()`"));
    }
    Ok(())
}

#[test]
fn an_exception_that_can_be_caught_is_an_error() -> Result<()> {
    let catching = |call: &str| {
        let thrower = "[[gnu::noinline]] static int risky(int x) { if (x < 0) throw x; return x; }";
        format!("{thrower} KERNEL k_a(int *p) {{ try {{ *p = {call}; }} catch (int) {{ *p = 0; }} }}")
    };
    for level in ["-O0", "-O2"] {
        assert!(xelower().errors(bitcode(&catching("risky(*p)"), &[level])?, KERNELS)?.contains("exception"));
        xelower().spirv(bitcode(&catching("global_id(0)"), &[level])?, KERNELS)?;
    }
    Ok(())
}

#[test]
fn a_handler_that_only_loops_is_a_stop() -> Result<()> {
    let source = "[[noreturn]] static void hang() { for (;;) {} }
        KERNEL k_a(int *p) { if (*p) hang(); *p = 1; }";
    let mut program = xelower().program(bitcode(source, &["-O0"])?, Route::Gpu("bmg"), WITH_STATUS)?;
    let after = program.run(&Launch::new("k_a").buffer(&[5]).buffer(&[0; 3]))?;
    assert_eq!((after.buffer::<i32>(0)[0], after.buffer::<i32>(1)[0]), (5, 1));
    Ok(())
}

#[test]
fn the_text_of_a_rust_panic_is_reported() -> Result<()> {
    let source = r#"#![no_std]
        #[no_mangle] pub extern "C" fn k_a(out: &mut u8, a: u8, maybe: Option<&u8>) {
            if a == 1 { panic!("one") }
            if a == 2 { panic!("two {a} and {:>5x} ü", *out) }
            assert!(a != 3);
            assert_eq!(a & 0x7f, b'a');
            assert_eq!(*out & 4, 0, "why {a}");
            *out = *maybe.expect("needed");
        }"#;
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        let (_, report) = xelower().spirv_and_report(rustc(source, &[level])?, WITH_STATUS)?;
        let mut texts: Vec<_> = sites(&report).iter().filter_map(|site| site["message"].as_str()).collect();
        texts.sort_unstable();
        assert_eq!(texts, ["assertion failed: a != 3", "needed", "one", "two {} and {} ü", "why {}"], "{level}");
    }
    Ok(())
}
