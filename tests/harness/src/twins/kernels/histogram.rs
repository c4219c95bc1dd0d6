#[no_mangle]
pub unsafe extern "C" fn k(data: *const u8, bins: *const [AtomicU32; 256], n: u32) {
    let data = from_raw_parts(data, n as usize);
    for i in (get_global_id(0)..data.len()).step_by(get_global_size(0)) {
        (*bins)[data[i] as usize].fetch_add(1, Relaxed);
    }
}
