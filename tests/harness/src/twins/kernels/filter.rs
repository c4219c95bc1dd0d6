#[no_mangle]
pub unsafe extern "C" fn k(signal: *const i32, taps: *const i32, output: *mut i32, n: u32, count: u32) {
    let (signal, taps) = (from_raw_parts(signal, n as usize), from_raw_parts(taps, count as usize));
    let i = get_global_id(0);
    let products = signal[i..i + taps.len()].iter().zip(taps).map(|(sample, tap)| sample.wrapping_mul(*tap));
    *output.add(i) = products.fold(0, i32::wrapping_add);
}
