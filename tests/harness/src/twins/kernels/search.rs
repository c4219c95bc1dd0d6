#[no_mangle]
pub unsafe extern "C" fn k(sorted: *const u32, keys: *mut u32, n: u32) {
    let (sorted, key) = (from_raw_parts(sorted, n as usize), &mut *keys.add(get_global_id(0)));
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low + (high - low) / 2;
        if sorted[middle] < *key { low = middle + 1 } else { high = middle }
    }
    *key = low as u32;
}
