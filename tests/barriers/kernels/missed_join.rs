#![no_std]
use core::mem::MaybeUninit;
extern "C" {
    #[link_name = "_Z13get_global_idj"] fn gid(d: u32) -> usize;
    #[link_name = "_Z12get_local_idj"] fn lid(d: u32) -> usize;
    #[link_name = "_Z12get_group_idj"] fn grp(d: u32) -> usize;
    #[link_name = "_Z7barrierj"] fn barrier(f: u32);
}
#[link_section = ".local"] static mut T: MaybeUninit<[u32; 16]> = MaybeUninit::uninit();
#[no_mangle]
pub unsafe extern "C" fn k_main(out: *mut u64) {
    let (me, t, o) = (lid(0) & 15, (&raw mut T).cast::<u32>(), out.add(8 * gid(0)));
    // After optimisation `active` is a phi of constants, which differs between work-items all the same.
    let active = if me < 8 { *t.add(me) = me as u32; true } else if *o.add(1) == 0 { *t.add(me) = 1; *o.add(2) = 5; false } else { *t.add(me) = 2; *o.add(4) = 6; true };
    for _ in 0..*out.add(4000) + 3 {
        barrier(1);
        let next = *t.add((me + 1) & 15);
        barrier(1);
        if active { *t.add(me) += next; *o += next as u64; } else { *t.add(me) = next * 3; }
    }
    *o.add(3) = *t.add(me) as u64;
}
