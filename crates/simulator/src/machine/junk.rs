//! The seeded randomness of a launch: what uninitialised storage holds, and who goes first.

use fastrand::Rng;

const POOL_BYTES: usize = 16 << 10;

pub struct Junk {
    pub rng: Rng,
    /// Copying is much quicker than generating.
    pool: Vec<u8>,
    spare: Vec<Vec<u8>>,
}

impl Junk {
    pub fn new(seed: u64) -> Self {
        let (mut rng, mut pool) = (Rng::with_seed(seed), vec![0; POOL_BYTES]);
        rng.fill(&mut pool);
        Self { rng, pool, spare: Vec::new() }
    }

    pub fn bytes(&mut self, length: usize) -> Vec<u8> {
        if length == 0 {
            return Vec::new();
        }
        let mut bytes = self.spare.pop().unwrap_or_default();
        bytes.clear();
        bytes.reserve(length);
        while bytes.len() < length {
            let piece = &self.pool[self.rng.usize(..POOL_BYTES / 2)..];
            bytes.extend_from_slice(&piece[..piece.len().min(length - bytes.len())]);
        }
        bytes
    }

    /// Keeps the allocation for a later call of [`bytes`](Self::bytes).
    pub fn recycle(&mut self, bytes: Vec<u8>) {
        if bytes.capacity() > 0 {
            self.spare.push(bytes);
        }
    }
}
