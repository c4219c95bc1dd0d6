fn sort_by_digit(from: &[u32], to: &mut [u32], shift: u32) {
    let digit = |key: u32| (key >> shift) as usize % 16;
    let mut starts = [0u32; 16];
    from.iter().for_each(|&key| starts[digit(key)] += 1);
    let mut total = 0;
    for start in &mut starts {
        total += core::mem::replace(start, total);
    }
    for &key in from {
        to[starts[digit(key)] as usize] = key;
        starts[digit(key)] += 1;
    }
}

#[no_mangle]
pub unsafe extern "C" fn k(keys: *mut u32, spare: *mut u32, length: u32) {
    let segment = |all: *mut u32| from_raw_parts_mut(all.add(get_global_id(0) * length as usize), length as usize);
    let (keys, spare) = (segment(keys), segment(spare));
    for byte in 0..4 {
        sort_by_digit(keys, spare, 8 * byte);
        sort_by_digit(spare, keys, 8 * byte + 4);
    }
}
