#![no_std]
extern "C" {
    #[link_name = "_Z12get_local_idj"] fn lid(d: u32) -> usize;
    #[link_name = "_Z7barrierj"] fn barrier(f: u32);
}
#[inline] unsafe fn rotate(all: &mut [u32; 16], me: usize) { let old = all[me & 15]; barrier(3); all[(me + 1) & 15] = old }
#[inline(never)] unsafe fn mirror(all: &mut [u32; 16], me: usize) { let old = all[me & 15]; barrier(3); all[!me & 15] = old }
#[inline(never)] unsafe fn count(own: &mut u32) { *own += 1; barrier(3); *own *= 3 }
#[inline] unsafe fn double(own: &mut u32) { *own += 2; barrier(3); *own *= 2 }

// These share the memory.
#[no_mangle] pub unsafe extern "C" fn k_inlined(all: *mut [u32; 16]) { rotate(&mut *all, lid(0)) }
#[no_mangle] pub unsafe extern "C" fn k_called(all: *mut [u32; 16]) { mirror(&mut *all, lid(0)) }

// These do not.
#[no_mangle] pub unsafe extern "C" fn k_own(out: *mut u32) {
    let mut mine = 4;
    count(&mut mine);
    *out.add(lid(0)) = mine;
    count(&mut *out.add(lid(0)));
    double(&mut *out.add(lid(0)));
}
#[no_mangle] pub unsafe extern "C" fn k_written_last(out: &mut [u32; 16]) { barrier(3); out[lid(0) & 15] = 1 }
