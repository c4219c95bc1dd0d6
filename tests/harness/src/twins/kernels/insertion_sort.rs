#[no_mangle]
pub unsafe extern "C" fn k(rows: *mut [u32; 24]) {
    let row = &mut *rows.add(get_global_id(0));
    let mut values = *row;
    for sorted in 1..values.len() {
        let (value, mut at) = (values[sorted], sorted);
        while at > 0 && values[at - 1] > value {
            values[at] = values[at - 1];
            at -= 1;
        }
        values[at] = value;
    }
    *row = values;
}
