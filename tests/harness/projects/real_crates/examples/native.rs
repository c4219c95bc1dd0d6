//! Does what the kernel of this name does, from standard input to standard output.

use std::io::{Read, Write, stdin, stdout};

fn main() {
    let name = std::env::args().nth(1).expect("a kernel's name");
    let (_, kernel) = real_crates::ALL.iter().find(|kernel| kernel.0 == name).expect("such a kernel");
    let mut bytes = [[0; 4]; 16];
    while stdin().read_exact(bytes.as_flattened_mut()).is_ok() {
        stdout().write_all(kernel(bytes.map(u32::from_le_bytes)).map(u32::to_le_bytes).as_flattened()).unwrap();
    }
}
