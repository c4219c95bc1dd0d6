//! Inputs that would overflow a recursive walk, or multiply a function without end.

use std::fmt::Write;

use inkwell::context::Context;
use xelower::{Device, Options};
use xelower_harness::{Listing, Result};

use crate::{HEADER, parse, xelower};

const LENGTH: usize = 50_000;

fn kernel(body: &str) -> String {
    format!(
        "define spir_kernel void @k(ptr addrspace(1) %buffer, ptr addrspace(3) %shared, i64 %step) {{
           %own = alloca i32
           %p0 = addrspacecast ptr addrspace(1) %buffer to ptr addrspace(4)
           {body}
           ret void
         }}"
    )
}

/// Lowers in this process, on a test thread's small stack.
fn assert_narrows_everything(module: &str) -> Result<()> {
    let context = Context::create();
    let module = parse(&context, &[HEADER, module].concat());
    xelower::lower(&module, &Options::new(Device::Dg2))?;
    assert!(!module.to_string().contains("addrspace(4)"));
    Ok(())
}

#[test]
fn a_long_chain_of_geps() -> Result<()> {
    let mut body = String::new();
    for step in 0..LENGTH {
        writeln!(body, "%p{} = getelementptr i8, ptr addrspace(4) %p{step}, i64 %step", step + 1)?;
    }
    assert_narrows_everything(&kernel(&format!("{body} store i8 1, ptr addrspace(4) %p{LENGTH}")))
}

#[test]
fn a_long_chain_of_calls() -> Result<()> {
    let mut module = kernel("call spir_func void @f0(ptr addrspace(4) %p0)");
    for depth in 0..=LENGTH {
        let body = match depth {
            LENGTH => "store i8 1, ptr addrspace(4) %p".into(),
            _ => format!("call spir_func void @f{}(ptr addrspace(4) %p)", depth + 1),
        };
        writeln!(module, "define spir_func void @f{depth}(ptr addrspace(4) %p) {{\n{body}\nret void\n}}")?;
    }
    assert_narrows_everything(&module)
}

#[test]
fn past_the_budget_pointers_stay_generic() -> Result<()> {
    let mut calls = "%p1 = addrspacecast ptr addrspace(3) %shared to ptr addrspace(4)
                     %p2 = addrspacecast ptr %own to ptr addrspace(4)\n"
        .to_owned();
    for combination in 0..81 {
        let arguments = [1, 3, 9, 27].map(|digit| format!("ptr addrspace(4) %p{}", combination / digit % 3));
        writeln!(calls, "call void @f({})", arguments.join(", "))?;
    }
    let callee = "
        define internal void @f(ptr addrspace(4) %a, ptr addrspace(4) %b, ptr addrspace(4) %c, ptr addrspace(4) %d) {
          store i8 1, ptr addrspace(4) %d
          ret void
        }";
    let flags = ["--passes", "xe-infer-address-spaces"];
    let once = xelower().text([HEADER, callee, &kernel(&calls)].concat(), &flags)?;
    assert_eq!(once.matches("define internal").count(), 64 + 1);
    assert_eq!(Listing::new(&once).generic_accesses().len(), 1);
    assert_eq!(xelower().text(&once, &flags)?.matches("define internal").count(), 64 + 1);
    Ok(())
}
