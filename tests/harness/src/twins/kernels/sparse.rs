#[no_mangle]
pub unsafe extern "C" fn k(starts: *const u32, columns: *const u32, entries: *const f32, x: *const f32, y: *mut f32, n: u32) {
    let (row, n) = (get_global_id(0), n as usize);
    let (starts, x) = (from_raw_parts(starts, n + 1), from_raw_parts(x, n));
    let (columns, entries) = (from_raw_parts(columns, starts[n] as usize), from_raw_parts(entries, starts[n] as usize));
    let mut sum = 0.0;
    for at in starts[row] as usize..starts[row + 1] as usize {
        sum += entries[at] * x[columns[at] as usize];
    }
    *y.add(row) = sum;
}
