//! Launches the kernel through OpenCL, on a GPU if there is one, and writes `picture.png`.

use std::{error::Error, fs::File, ptr};

use opencl3::{
    command_queue::CommandQueue,
    context::Context,
    device::{CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device, get_all_devices},
    kernel::{ExecuteKernel, Kernel},
    memory::{Buffer, CL_MEM_WRITE_ONLY},
    program::Program,
    types::CL_BLOCKING,
};

mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

const SIZE: [usize; 2] = [640, 320];
const SAMPLES: u32 = 128;

fn main() -> Result<(), Box<dyn Error>> {
    let devices = [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU].into_iter().flat_map(get_all_devices).flatten();
    let takes_spirv = |device: &Device| device.il_version().is_ok_and(|versions| versions.contains("SPIR-V"));
    let device = devices.map(Device::new).find(takes_spirv).ok_or("no OpenCL device takes SPIR-V")?;
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_il(&context, kernels::MODULE, kernels::BUILD_OPTIONS)?;
    let kernel = Kernel::create(&program, "render")?;

    let mut pixels = vec![[0u8; 4]; SIZE[0] * SIZE[1]];
    // SAFETY: the arguments are those of `render`, whose slice is a buffer and its length. The read blocks.
    unsafe {
        let buffer = Buffer::<[u8; 4]>::create(&context, CL_MEM_WRITE_ONLY, pixels.len(), ptr::null_mut())?;
        let mut launch = ExecuteKernel::new(&kernel);
        launch.set_arg(&buffer).set_arg(&(pixels.len() as u64)).set_arg(&SAMPLES);
        launch.set_global_work_sizes(&SIZE).set_local_work_sizes(&[8, 8]).enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut pixels, &[])?;
    }

    let mut picture = png::Encoder::new(File::create("picture.png")?, SIZE[0] as u32, SIZE[1] as u32);
    picture.set_color(png::ColorType::Rgba);
    picture.write_header()?.write_image_data(pixels.as_flattened())?;
    println!("wrote picture.png on {}", device.name()?);
    Ok(())
}
