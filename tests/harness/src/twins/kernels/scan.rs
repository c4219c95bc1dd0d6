#[link_section = ".local"]
static mut SUMS: MaybeUninit<[u32; 256]> = MaybeUninit::uninit();

#[no_mangle]
pub unsafe extern "C" fn k(input: *const u32, output: *mut u32, n: u32) {
    let (input, output) = (from_raw_parts(input, n as usize), from_raw_parts_mut(output, n as usize));
    let (sums, me, i) = (SUMS.as_mut_ptr(), get_local_id(0), get_global_id(0));
    let mut sum = input.get(i).copied().unwrap_or(0);
    for step in 0..8 {
        (*sums)[me] = sum;
        barrier(1);
        if let Some(earlier) = me.checked_sub(1 << step) {
            sum = sum.wrapping_add((*sums)[earlier]);
        }
        barrier(1);
    }
    if let Some(output) = output.get_mut(i) {
        *output = sum;
    }
}
