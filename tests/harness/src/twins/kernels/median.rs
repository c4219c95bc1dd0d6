#[inline(never)]
fn order(values: &mut [u32; 9], low: usize, high: usize) {
    (values[low], values[high]) = (values[low].min(values[high]), values[low].max(values[high]));
}

#[no_mangle]
pub unsafe extern "C" fn k(input: *const u32, output: *mut u32, n: u32) {
    let (input, i) = (from_raw_parts(input, n as usize), get_global_id(0));
    let mut values = [0; 9];
    values.copy_from_slice(&input[i..i + 9]);
    for round in 0..9 {
        for at in (round % 2..8).step_by(2) {
            order(&mut values, at, at + 1);
        }
    }
    *output.add(i) = values[4];
}
