//! Runs a kernel on the host, one work-item after another. The tests compile this with a `call.rs` for each kernel.
//!
//! Its arguments are the number of work-items, then a file of bytes for each argument of the kernel. It writes the
//! buffers back, and prints the work-item and the line of each panic.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::{env, fs, panic, sync::mpsc, thread};

static ID: AtomicUsize = AtomicUsize::new(0);

#[export_name = "_Z13get_global_idj"]
extern "C" fn get_global_id(_: u32) -> usize {
    ID.load(SeqCst)
}

/// The bytes of each argument, at an aligned address.
#[derive(Clone)]
struct Arguments(Vec<(usize, usize)>);

impl Arguments {
    unsafe fn value<T>(&self, index: usize) -> T {
        assert_eq!(size_of::<T>(), self.0[index].1);
        (self.0[index].0 as *const T).read()
    }

    unsafe fn buffer<T>(&self, index: usize) -> T {
        std::mem::transmute_copy(&self.0[index].0)
    }

    /// Makes the field at `offset` of a value point to a buffer.
    unsafe fn link(&self, index: usize, offset: usize, target: usize) {
        ((self.0[index].0 + offset) as *mut usize).write(self.0[target].0);
    }
}

include!(env!("KERNEL_CALL"));

fn load(path: &String) -> (usize, usize) {
    let bytes = fs::read(path).unwrap();
    let memory = vec![0u128; bytes.len().div_ceil(16)].leak().as_mut_ptr();
    unsafe { memory.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
    (memory as usize, bytes.len())
}

fn main() {
    let items: usize = env::args().nth(1).unwrap().parse().unwrap();
    let paths: Vec<_> = env::args().skip(2).collect();
    let arguments = Arguments(paths.iter().map(load).collect());

    // A work-item that panics does nothing more, so its thread never leaves the hook.
    let (finished, next) = mpsc::channel();
    let stopped = finished.clone();
    panic::set_hook(Box::new(move |info| {
        println!("{} {}", ID.load(SeqCst), info.location().unwrap().line());
        stopped.send(()).unwrap();
        loop {
            thread::park();
        }
    }));
    for id in 0..items {
        ID.store(id, SeqCst);
        let (arguments, finished) = (arguments.clone(), finished.clone());
        thread::spawn(move || {
            unsafe { call(&arguments) };
            finished.send(()).unwrap();
        });
        next.recv().unwrap();
    }
    for (path, &(address, length)) in paths.iter().zip(&arguments.0) {
        fs::write(path, unsafe { std::slice::from_raw_parts(address as *const u8, length) }).unwrap();
    }
}
