// The kernel around a `run` function. Each work-item has 256 random bytes of input, and 64 words of output.

extern "C" {
    #[link_name = "_Z13get_global_idj"]
    fn get_global_id(dim: u32) -> usize;
}

#[no_mangle]
pub unsafe extern "C" fn k_main(input: *const Input, output: *mut [u64; 64]) {
    let id = get_global_id(0);
    run(&*input.add(id), &mut Output { words: &mut *output.add(id), length: 0 });
}

#[repr(C, align(16))]
pub struct Input {
    pub bytes: [u8; 64],
    pub words: [u32; 32],
    pub longs: [u64; 8],
}

pub struct Output<'a> {
    words: &'a mut [u64; 64],
    length: usize,
}

impl Output<'_> {
    /// Past the end it starts over, and mixes the value with what is there.
    pub fn push(&mut self, value: u64) {
        let word = &mut self.words[self.length % 64];
        *word = word.wrapping_mul(1_000_003).wrapping_add(value);
        self.length += 1;
    }
}

#[cfg(panic_handler)]
#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
