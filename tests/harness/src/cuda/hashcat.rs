//! hashcat's modules as CUDA, the way that its host has NVIDIA's run-time compiler build them.

use anyhow::{Result, ensure};

use super::FrontEnd;
use crate::cache::installed;
use crate::corpus::HASHCAT_MACROS;
use crate::{Launch, Ocloc, Route, Xelower};

/// That compiler takes every function as one for the device, and has no standard headers.
fn compile(body: &str) -> Result<Vec<u8>> {
    let source = format!(
        "#pragma clang force_cuda_host_device begin
        {body}
        #pragma clang force_cuda_host_device end"
    );
    // With NVIDIA as the vendor, it takes its inline PTX.
    let macros = HASHCAT_MACROS.replace("VENDOR_ID=64", "VENDOR_ID=32").replace("CUDA_ARCH=0", "CUDA_ARCH=800");
    let mut flags: Vec<_> = macros.split(' ').map(|definition| format!("-D{definition}")).collect();
    flags.extend(
        ["HAS_BFE", "HAS_LOP3", "HAS_MOV64", "HAS_PRMT", "HAS_ADD", "HAS_ADDC", "HAS_SUB", "HAS_SUBC"]
            .map(|it| format!("-D{it}=1")),
    );
    flags.extend(["-O2".to_owned(), format!("-I{}", installed("corpus/hashcat")?.display())]);
    FrontEnd::Cuda.compile(&source, &Vec::from_iter(flags.iter().map(String::as_str)))
}

/// Builds a module for a device, and gives the number of its kernels.
pub fn builds(xelower: &Xelower, module: &str, device: &str) -> Result<usize> {
    let (spirv, report) =
        xelower.spirv_and_report(compile(&format!("#include \"{module}.cl\""))?, &["--device", device])?;
    let kernels: Vec<_> = report.kernels.iter().map(|kernel| &kernel.name).collect();
    Ocloc::spirv(&spirv).options(report.build_options()).build(device)?.expect_kernels(&kernels)?;
    Ok(kernels.len())
}

/// Hashes two of the standard's examples with hashcat's SHA-256. It takes the longer in two pieces, which have it shift
/// bytes with `prmt`.
pub fn gives_digests(xelower: &Xelower, device: &str) -> Result<()> {
    let headers = ["vendor.h", "types.h", "platform.cl", "common.cl", "hash_sha256.cl"];
    let source = headers.map(|name| format!("#include \"inc_{name}\"\n")).concat()
        + "KERNEL_FQ void digest(const u32 *pieces, const int *lengths, u32 *digests) {
            sha256_ctx_t context;
            sha256_init(&context);
            for (int at = 2 * threadIdx.x; at < 2 * threadIdx.x + 2; at++) sha256_update_global_swap(&context, pieces + 16 * at, lengths[at]);
            sha256_final(&context);
            for (int word = 0; word < 8; word++) digests[8 * threadIdx.x + word] = context.h[word];
        }";
    let pieces = ["abc", "", "abcdbcdecdefdefgefghf", "ghighijhijkijkljklmklmnlmnomnopnopq"];
    let padded: Vec<u8> = pieces.iter().flat_map(|piece| piece.bytes().chain([0; 64]).take(64)).collect();
    let launch = Launch::new("digest").buffer(&padded).buffer(&pieces.map(|it| it.len() as i32)).buffer(&[0u32; 16]);
    let after = xelower.program(compile(&source)?, Route::Gpu(device), &[])?.run(&launch.global_size([2]))?;
    let digests: String = after.buffer::<u32>(2).iter().map(|word| format!("{word:08x}")).collect();
    let expected = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\
                    248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1";
    ensure!(digests == expected, "the digests are {digests}");
    Ok(())
}
