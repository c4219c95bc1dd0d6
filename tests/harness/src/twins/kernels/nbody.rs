#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Body { position: [f32; 3], mass: f32 }

#[no_mangle]
pub unsafe extern "C" fn k(bodies: *const Body, pulls: *mut [f32; 3], n: u32) {
    let bodies = from_raw_parts(bodies, n as usize);
    let i = get_global_id(0);
    let (me, mut pull) = (bodies[i], [0.0; 3]);
    for other in bodies {
        let d: [f32; 3] = core::array::from_fn(|axis| other.position[axis] - me.position[axis]);
        let square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01;
        let strength = other.mass / (square * sqrtf(square));
        for (pull, d) in pull.iter_mut().zip(d) {
            *pull += d * strength;
        }
    }
    *pulls.add(i) = pull;
}
