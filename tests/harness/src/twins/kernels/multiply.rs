const TILE: usize = 16;

#[link_section = ".local"]
static mut TILES: MaybeUninit<[[[f32; TILE]; TILE]; 2]> = MaybeUninit::uninit();

#[no_mangle]
pub unsafe extern "C" fn k(a: *const f32, b: *const f32, c: *mut f32, n: u32) {
    let (tiles, n) = (TILES.as_mut_ptr(), n as usize);
    let (x, y, column, row) = (get_local_id(0), get_local_id(1), get_global_id(0), get_global_id(1));
    let mut sum = 0.0;
    for tile in 0..n.div_ceil(TILE) {
        let start = tile * TILE;
        (*tiles)[0][y][x] = if row < n && start + x < n { *a.add(row * n + start + x) } else { 0.0 };
        (*tiles)[1][y][x] = if column < n && start + y < n { *b.add((start + y) * n + column) } else { 0.0 };
        barrier(1);
        for i in 0..TILE {
            sum += (*tiles)[0][y][i] * (*tiles)[1][i][x];
        }
        barrier(1);
    }
    if row < n && column < n {
        *c.add(row * n + column) = sum;
    }
}
