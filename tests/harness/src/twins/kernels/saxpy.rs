#[no_mangle]
pub unsafe extern "C" fn k(x: *const f32, y: *mut f32, a: f32, n: u32) {
    let (x, y) = (from_raw_parts(x, n as usize), from_raw_parts_mut(y, n as usize));
    let i = get_global_id(0);
    if let Some(y) = y.get_mut(i) {
        *y += a * x[i];
    }
}
