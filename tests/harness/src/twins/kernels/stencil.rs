const WEIGHTS: [[f32; 3]; 3] = [[0.05, 0.1, 0.05], [0.1, 0.4, 0.1], [0.05, 0.1, 0.05]];

#[no_mangle]
pub unsafe extern "C" fn k(input: *const f32, output: *mut f32, width: u32, height: u32) {
    let (width, height) = (width as usize, height as usize);
    let (input, output) = (from_raw_parts(input, width * height), from_raw_parts_mut(output, width * height));
    let (x, y) = (get_global_id(0), get_global_id(1));
    if x == 0 || y == 0 || x + 1 >= width || y + 1 >= height {
        return;
    }
    let mut sum = 0.0;
    for dy in 0..3 {
        for dx in 0..3 {
            sum += WEIGHTS[dy][dx] * input[(y + dy - 1) * width + x + dx - 1];
        }
    }
    output[y * width + x] = sum;
}
