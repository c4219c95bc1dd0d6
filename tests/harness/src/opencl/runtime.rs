//! The OpenCL calls that build a program and launch its kernels, made in the server process.

use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::ptr;

use anyhow::{Context as _, Result, anyhow, ensure};
use cl3::error_codes::error_text;
use cl3::memory::CL_MEM_READ_WRITE;
use cl3::types::{cl_command_queue, cl_context, cl_device_id, cl_int, cl_kernel, cl_mem, cl_program};
use cl3::{command_queue, context, device, kernel, memory, platform, program, sampler};

use super::{Build, Code};
use crate::launch::{Arg, Image, Launch, Memory, Pointer, Results};

/// Names the call that failed, and its error code.
fn cl<T>(call: &str, result: Result<T, cl_int>) -> Result<T> {
    result.map_err(|code| anyhow!("{call}: {}", error_text(code)))
}

fn intel_device(kind: cl3::types::cl_device_type) -> Option<cl_device_id> {
    const INTEL: u32 = 0x8086;
    let platforms = platform::get_platform_ids().ok()?.into_iter();
    let mut devices = platforms.flat_map(|platform| device::get_device_ids(platform, kind).unwrap_or_default());
    devices.find(|&id| device::get_device_info(id, device::CL_DEVICE_VENDOR_ID).is_ok_and(|it| u32::from(it) == INTEL))
}

/// Its handles are never released, so they are valid until the process ends.
pub struct Runtime {
    context: cl_context,
    queue: cl_command_queue,
    program: cl_program,
    on_gpu: bool,
}

impl Runtime {
    pub fn build(build: &Build) -> Result<Self> {
        let device = if build.on_gpu {
            intel_device(device::CL_DEVICE_TYPE_GPU).context("OpenCL lists no Intel GPU")?
        } else {
            intel_device(device::CL_DEVICE_TYPE_CPU).context("no CPU runtime: run scripts/setup")?
        };
        let context = context::create_context(&[device], ptr::null(), None, ptr::null_mut());
        let context = cl("clCreateContext", context)?;
        // SAFETY: the device belongs to the context.
        let queue = unsafe { command_queue::create_command_queue(context, device, 0) };
        let queue = cl("clCreateCommandQueue", queue)?;
        let program = match &build.code {
            Code::Spirv(spirv) => cl("clCreateProgramWithIL", program::create_program_with_il(context, spirv)),
            Code::Source(text) => {
                cl("clCreateProgramWithSource", program::create_program_with_source(context, &[text]))
            }
        }?;
        let built = program::build_program(program, &[device], &CString::new(&*build.options)?, None, ptr::null_mut());
        cl("clBuildProgram", built).with_context(|| {
            program::get_program_build_info(program, device, program::CL_PROGRAM_BUILD_LOG)
                .map_or_else(|_| "no build log".to_owned(), String::from)
        })?;
        Ok(Self { context, queue, program, on_gpu: build.on_gpu })
    }

    pub fn run(&self, mut launch: Launch) -> Result<Results> {
        let mut blocks = BTreeMap::new();
        for (index, arg) in launch.args.iter().enumerate() {
            if let Arg::Buffer(contents) = arg {
                blocks.insert(Memory::Arg(index), Block::new(self, contents)?);
            }
        }
        for (index, contents) in launch.shared.iter().enumerate() {
            blocks.insert(Memory::Shared(index), Block::new(self, contents)?);
        }
        for pointer in &launch.pointers {
            store_address(pointer, &mut blocks, &mut launch.args)
                .with_context(|| format!("{pointer:?} is outside the launch's memory"))?;
        }

        let name = CString::new(launch.kernel.as_str())?;
        let kernel = cl("clCreateKernel", kernel::create_kernel(self.program, &name))?;
        let mut images = Vec::new();
        for (index, arg) in launch.args.iter().enumerate() {
            let slot = index.try_into()?;
            let set_bytes = |size: usize, bytes: *const c_void| {
                // SAFETY: each caller below passes null, or a pointer to `size` bytes.
                unsafe { kernel::set_kernel_arg(kernel, slot, size, bytes) }
            };
            let set_handle = |handle: *mut c_void| set_bytes(size_of_val(&handle), ptr::from_ref(&handle).cast());
            let set = match arg {
                Arg::Buffer(_) => {
                    let start = blocks[&Memory::Arg(index)].start;
                    // SAFETY: the block outlives the launch.
                    unsafe { kernel::set_kernel_arg_svm_pointer(kernel, slot, start) }
                }
                Arg::Null => set_handle(ptr::null_mut()),
                Arg::Local(size) => set_bytes(*size, ptr::null()),
                Arg::Value(bytes) => set_bytes(bytes.len(), bytes.as_ptr().cast()),
                Arg::Image(image) => {
                    let handle = self.create_image(image)?;
                    images.push((index, image, handle));
                    set_handle(handle)
                }
                Arg::Sampler(how) => {
                    let normalized = how.normalized.into();
                    sampler::create_sampler(self.context, normalized, how.addressing, how.filter).and_then(set_handle)
                }
            };
            cl(&format!("argument {index}"), set)?;
        }
        declare_blocks(kernel, &blocks)?;
        blocks.values_mut().try_for_each(|block| block.upload(self))?;
        self.execute(kernel, &launch)?;
        // SAFETY: the kernel has ended and is not used again.
        cl("clReleaseKernel", unsafe { kernel::release_kernel(kernel) })?;

        let after = blocks.iter_mut().map(|(&name, block)| Ok((name, block.download(self)?)));
        let mut after = after.collect::<Result<BTreeMap<_, _>>>()?;
        for (index, image, handle) in images {
            after.insert(Memory::Arg(index), self.read_image(image, handle)?);
        }
        Ok(Results(after))
    }

    fn create_image(&self, image: &Image) -> Result<cl_mem> {
        let format = cl3::types::cl_image_format {
            image_channel_order: memory::CL_RGBA,
            image_channel_data_type: image.channel_type,
        };
        // SAFETY: zero is valid for each field, and is what OpenCL wants in the unused ones.
        let mut shape: cl3::types::cl_image_desc = unsafe { std::mem::zeroed() };
        shape.image_type = memory::CL_MEM_OBJECT_IMAGE2D;
        (shape.image_width, shape.image_height) = (image.width, image.height);
        shape.image_row_pitch = image.row_pitch()?;
        let flags = CL_MEM_READ_WRITE | memory::CL_MEM_COPY_HOST_PTR;
        let pixels = image.pixels.as_ptr().cast_mut().cast();
        // SAFETY: OpenCL only reads `height` rows of the pitch, which it checks against the format.
        cl("clCreateImage", unsafe { memory::create_image(self.context, flags, &format, &shape, pixels) })
    }

    fn read_image(&self, image: &Image, handle: cl_mem) -> Result<Vec<u8>> {
        let mut pixels = image.pixels.clone();
        let (origin, region) = ([0; 3], [image.width, image.height, 1]);
        // SAFETY: the read blocks, and `pixels` has the layout that the image was made from.
        let read = unsafe {
            command_queue::enqueue_read_image(
                self.queue,
                handle,
                cl3::types::CL_BLOCKING,
                origin.as_ptr(),
                region.as_ptr(),
                image.row_pitch()?,
                0,
                pixels.as_mut_ptr().cast(),
                0,
                ptr::null(),
            )
        };
        cl("clEnqueueReadImage", read).map(|_| pixels)
    }

    fn execute(&self, kernel: cl_kernel, launch: &Launch) -> Result<()> {
        let dimensions = launch.global_size.len();
        let per_dimension = |sizes: &Option<Vec<usize>>| match sizes {
            None => Ok(ptr::null()),
            Some(sizes) => {
                ensure!(sizes.len() == dimensions, "{sizes:?} must have {dimensions} dimensions");
                Ok(sizes.as_ptr())
            }
        };
        // SAFETY: each array has `dimensions` entries. Whatever the kernel does to this process
        // is what the process is for.
        let event = unsafe {
            command_queue::enqueue_nd_range_kernel(
                self.queue,
                kernel,
                dimensions.try_into()?,
                per_dimension(&launch.global_offset)?,
                launch.global_size.as_ptr(),
                per_dimension(&launch.local_size)?,
                0,
                ptr::null(),
            )
        };
        let event = cl("clEnqueueNDRangeKernel", event)?;
        cl("clWaitForEvents", cl3::event::wait_for_events(&[event]))
    }
}

impl Image {
    fn row_pitch(&self) -> Result<usize> {
        let pitch = self.pixels.len().checked_div(self.height);
        pitch.filter(|&pitch| pitch > 0).context("an image with no pixels")
    }
}

fn store_address(
    &Pointer { at: (holder, offset), to: (target, target_offset) }: &Pointer,
    blocks: &mut BTreeMap<Memory, Block>,
    args: &mut [Arg],
) -> Option<()> {
    let address = blocks.get(&target)?.start as usize + target_offset;
    let bytes = match (blocks.get_mut(&holder), holder) {
        (Some(block), _) => &mut block.bytes,
        (None, Memory::Arg(index)) => match args.get_mut(index)? {
            Arg::Value(bytes) => bytes,
            _ => return None,
        },
        (None, Memory::Shared(_)) => return None,
    };
    bytes.get_mut(offset..offset + 8)?.copy_from_slice(&address.to_ne_bytes());
    Some(())
}

/// OpenCL wants to be told of memory that the kernel reaches only through stored pointers.
fn declare_blocks(kernel: cl_kernel, blocks: &BTreeMap<Memory, Block>) -> Result<()> {
    if blocks.is_empty() {
        return Ok(());
    }
    let starts: Vec<_> = blocks.values().map(|block| block.start).collect();
    let (what, size) = (kernel::CL_KERNEL_EXEC_INFO_SVM_PTRS, size_of_val(starts.as_slice()));
    // SAFETY: `starts` is `size` bytes long.
    let told = unsafe { kernel::set_kernel_exec_info(kernel, what, size, starts.as_ptr().cast()) };
    cl("clSetKernelExecInfo", told)
}

/// Spare bytes after each block. Some of piglit's kernels overrun their buffers, which would
/// otherwise corrupt the runtime's heap now and then.
const SLACK: usize = 4096;

/// Shared virtual memory, with the host's copy. On a GPU it is coarse-grained, as the discrete ones have no other.
struct Block {
    context: cl_context,
    start: *mut c_void,
    bytes: Vec<u8>,
}

impl Block {
    fn new(&Runtime { context, on_gpu, .. }: &Runtime, contents: &[u8]) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | if on_gpu { 0 } else { memory::CL_MEM_SVM_FINE_GRAIN_BUFFER };
        // SAFETY: the context is valid.
        let start = unsafe { memory::svm_alloc(context, flags, contents.len() + SLACK, 128) };
        Ok(Self { context, start: cl("clSVMAlloc", start)?, bytes: contents.to_vec() })
    }

    fn upload(&mut self, runtime: &Runtime) -> Result<()> {
        // SAFETY: both are this long.
        unsafe { copy(runtime, self.start, self.bytes.as_ptr().cast(), self.bytes.len()) }
    }

    fn download(&mut self, runtime: &Runtime) -> Result<Vec<u8>> {
        // SAFETY: both are this long.
        unsafe { copy(runtime, self.bytes.as_mut_ptr().cast(), self.start, self.bytes.len()) }?;
        Ok(std::mem::take(&mut self.bytes))
    }
}

/// # Safety
/// Both pointers are valid for `length` bytes.
unsafe fn copy(runtime: &Runtime, to: *mut c_void, from: *const c_void, length: usize) -> Result<()> {
    // The CPU runtime takes milliseconds over each command.
    if !runtime.on_gpu || length == 0 {
        // SAFETY: the memory is fine-grained, and no kernel is running.
        unsafe { ptr::copy_nonoverlapping(from, to, length) };
        return Ok(());
    }
    // SAFETY: the copy blocks, so it ends while the pointers are valid.
    let event = unsafe {
        command_queue::enqueue_svm_mem_cpy(runtime.queue, cl3::types::CL_BLOCKING, to, from, length, 0, ptr::null())
    };
    cl("clEnqueueSVMMemcpy", event).map(drop)
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block came from this context, and its kernel has ended.
        let _ = unsafe { memory::svm_free(self.context, self.start) };
    }
}
