//! Which LLVMs xelower can be built for.

/// The advice to someone who has the LLVM of this major version, if it is known.
pub fn how_to_build_for(major: Option<&str>) -> String {
    let majors: Vec<_> = env!("XELOWER_LLVM_MAJORS").split(' ').collect();
    match major.filter(|major| majors.contains(major)) {
        Some(major) => format!(
            "build xelower for LLVM {major}: \
             `cargo build --release --no-default-features --features llvm{major},plugin,cli`"
        ),
        None => format!("use an LLVM that xelower can be built for: {}", majors.join(", ")),
    }
}
