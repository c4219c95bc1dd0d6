#[no_mangle]
pub unsafe extern "C" fn k(lines: *const u8, counts: *mut [u32; 2], length: u32) {
    let (i, length) = (get_global_id(0), length as usize);
    let line = from_raw_parts(lines.add(i * length), length);
    let digits = line.iter().filter(|byte| byte.is_ascii_digit()).count();
    let repeats = line.windows(2).filter(|pair| pair[0] == pair[1]).count();
    *counts.add(i) = [digits as u32, repeats as u32];
}
