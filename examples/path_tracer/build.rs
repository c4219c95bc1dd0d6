fn main() {
    // Portable SPIR-V suits whichever device is found. `.device("bmg")` would use all that one GPU has.
    xelower_build::Kernels::new("kernels").portable().build();
}
