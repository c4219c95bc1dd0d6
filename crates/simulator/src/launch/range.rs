//! Divides the work-items into groups, and a group into hardware threads.

use crate::{Failure, Launch, build::KernelInfo};

const MAX_GROUP_SIZE: usize = 1024;
const DEFAULT_GROUP_SIZE: usize = 256;

pub struct Range {
    pub dimensions: usize,
    pub global_size: [usize; 3],
    /// Of all groups but the last in a dimension.
    pub local_size: [usize; 3],
    pub offset: [usize; 3],
}

impl Range {
    pub fn new(launch: &Launch, info: &KernelInfo) -> Result<Self, Failure> {
        let dimensions = launch.global_size.len();
        if !(1..=3).contains(&dimensions) {
            return Err(Failure::bad_launch("the global size must have 1 to 3 dimensions"));
        }
        let padded = |what: &str, given: &[usize], filler: usize| {
            if !given.is_empty() && given.len() != dimensions {
                return Err(Failure::bad_launch(format!(
                    "the {what} must have {dimensions} dimensions, as the global size has"
                )));
            }
            if given.iter().any(|&size| size < filler || size > u32::MAX as usize) {
                return Err(Failure::bad_launch(format!("the {what} {given:?} is out of range")));
            }
            Ok(std::array::from_fn(|dimension| given.get(dimension).copied().unwrap_or(filler)))
        };
        let global_size = padded("global size", &launch.global_size, 1)?;
        let local_size = match info.required_local_size {
            required if launch.local_size.is_empty() => required.unwrap_or_else(|| dividing(global_size)),
            _ => padded("local size", &launch.local_size, 1)?,
        };
        if let Some(required) = info.required_local_size.filter(|&required| required != local_size) {
            return Err(Failure::bad_launch(format!("the kernel requires the local size {required:?}")));
        }
        if local_size.iter().fold(1usize, |all, &size| all.saturating_mul(size)) > MAX_GROUP_SIZE {
            return Err(Failure::bad_launch(format!("a group has at most {MAX_GROUP_SIZE} work-items")));
        }
        Ok(Self { dimensions, global_size, local_size, offset: padded("global offset", &launch.global_offset, 0)? })
    }

    pub fn group_count(&self) -> [usize; 3] {
        std::array::from_fn(|dimension| self.global_size[dimension].div_ceil(self.local_size[dimension]))
    }

    pub fn group_ids(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let [width, height, depth] = self.group_count();
        (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
    }

    pub fn size_of_group(&self, id: [usize; 3]) -> [usize; 3] {
        std::array::from_fn(|at| self.local_size[at].min(self.global_size[at] - id[at] * self.local_size[at]))
    }
}

fn dividing(global_size: [usize; 3]) -> [usize; 3] {
    let mut room = DEFAULT_GROUP_SIZE;
    global_size.map(|items| {
        let size = (1..=room).rev().find(|&size| items.is_multiple_of(size)).unwrap_or(1);
        room /= size;
        size
    })
}

/// For each hardware thread of a group: the x of each lane, then each y, then each z, in rows of `row_bytes`.
pub fn local_ids(size: [usize; 3], info: &KernelInfo, row_bytes: usize) -> Vec<Vec<u8>> {
    let items: usize = size.iter().product();
    let mut threads = vec![vec![0; 3 * row_bytes]; items.div_ceil(info.simd)];
    for item in 0..items {
        let mut rest = item;
        for dimension in info.walk_order {
            let id = (rest % size[dimension]) as u16;
            rest /= size[dimension];
            threads[item / info.simd][dimension * row_bytes + item % info.simd * 2..][..2]
                .copy_from_slice(&id.to_le_bytes());
        }
    }
    threads
}
