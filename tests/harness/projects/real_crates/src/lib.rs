//! One kernel for each crate. A work-item turns its 16 words into 16 others.
#![no_std]

use core::array::from_fn;

pub type Words = [u32; 16];

macro_rules! kernels {
    ($($name:ident |$words:ident| $body:block)*) => {
        pub const ALL: &[(&str, fn(Words) -> Words)] = &[$((stringify!($name), $name)),*];
        $(
            fn $name($words: Words) -> Words $body

            #[cfg(xelower)]
            const _: () = {
                #[unsafe(export_name = stringify!($name))]
                unsafe extern "C" fn kernel(all: *mut Words) {
                    unsafe { *all.add(xelower_device::global_id(0)) = $name(*all.add(xelower_device::global_id(0))) }
                }
            };
        )*
    };
}

fn bytes(words: Words) -> [u8; 64] {
    from_fn(|index| words[index / 4].to_le_bytes()[index % 4])
}

/// From -8 to 8.
fn floats(words: Words) -> [f32; 16] {
    words.map(|word| (word >> 8) as f32 / (1 << 20) as f32 - 8.0)
}

fn padded(words: impl IntoIterator<Item = u32>) -> Words {
    let mut words = words.into_iter();
    from_fn(|_| words.next().unwrap_or(0))
}

fn of_floats(floats: impl IntoIterator<Item = f32>) -> Words {
    padded(floats.into_iter().map(f32::to_bits))
}

fn of_bytes(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word))
}

kernels! {
    on_glam |words| {
        use glam::{Mat4, Quat, Vec3A, Vec4};
        let x = floats(words);
        let (a, b) = (Vec4::from_slice(&x), Vec4::from_slice(&x[4..]));
        let moved = Mat4::from_cols_array(&x).inverse() * a.min(b).floor();
        let turned = Quat::from_vec4(b).normalize() * Vec3A::from_vec4(a).cross(Vec3A::from_vec4(b));
        let rest = [a.dot(b), a.length(), a.max_element(), a.cmplt(b).bitmask() as f32, a.round().element_sum()];
        of_floats(moved.to_array().into_iter().chain(turned.to_array()).chain(a.clamp(-b.abs(), b.abs()).to_array()).chain(rest))
    }
    on_libm |words| {
        use libm::*;
        let [a, b, c, ..] = floats(words);
        let (wide, third) = (f64::from(a), f64::from(b) / 3.0);
        of_floats([sqrtf(fabsf(a)), fmaf(a, b, c), floorf(a), roundf(b), fmodf(a, b), ldexpf(a, 3), sqrt(fabs(wide)) as f32,
            fma(wide, third, third) as f32, sinf(a), cosf(b), expf(c), logf(fabsf(a)), atan2f(a, b), powf(fabsf(a), b), tanh(wide) as f32])
    }
    on_nalgebra |words| {
        use nalgebra::{Matrix3, Matrix4, Vector3};
        let x = floats(words);
        let (small, vector) = (Matrix3::from_column_slice(&x[..9]), Vector3::from_column_slice(&x[9..12]));
        let solved = small.lu().solve(&vector).unwrap_or(vector);
        let product = small.try_inverse().unwrap_or(small) * small.transpose();
        of_floats(solved.iter().chain(&product).copied().chain([Matrix4::from_column_slice(&x).determinant(), vector.norm()]))
    }
    on_sha2 |words| {
        use sha2::{Digest, Sha256, Sha512};
        let message = &bytes(words)[..words[0] as usize % 65];
        padded(of_bytes(&Sha256::digest(message)).chain(of_bytes(&Sha512::digest(message))))
    }
    on_blake3 |words| {
        let hash = blake3::hash(&bytes(words)[..words[0] as usize % 65]);
        let mut hasher = blake3::Hasher::new_keyed(hash.as_bytes());
        (0..18).for_each(|_| _ = hasher.update(&bytes(words)));
        let chained = hasher.finalize();
        padded(of_bytes(hash.as_bytes()).chain(of_bytes(chained.as_bytes())).map(|word| word + u32::from(hash == chained)))
    }
    on_rand |words| {
        use rand::{RngExt, SeedableRng, rngs::{SmallRng, StdRng}, seq::SliceRandom};
        let (mut small, mut strong) = (SmallRng::seed_from_u64(words[0].into()), StdRng::seed_from_u64(words[1].into()));
        let mut shuffled = words;
        shuffled.shuffle(&mut small);
        shuffled[..4].copy_from_slice(&[strong.random(), strong.random_range(10..1000), small.random::<f32>().to_bits(), small.random_bool(0.3).into()]);
        shuffled
    }
    on_rand_distr |words| {
        use rand::{SeedableRng, rngs::SmallRng};
        use rand_distr::{Distribution, Exp, Normal, Triangular, UnitSphere};
        let rng = &mut SmallRng::seed_from_u64(words[0].into());
        let [x, y, z]: [f32; 3] = UnitSphere.sample(rng);
        let peaked = Triangular::new(0.0, 4.0, 1.0).unwrap().sample(rng);
        of_floats([x, y, z, peaked, Normal::new(2.0, 3.0).unwrap().sample(rng), Exp::new(2.0).unwrap().sample(rng)])
    }
    on_heapless |words| {
        use core::fmt::Write;
        use heapless::{BinaryHeap, String, Vec, binary_heap::Max, index_map::FnvIndexMap};
        let (mut heap, mut counts, mut text) = (BinaryHeap::<u32, Max, 16>::new(), FnvIndexMap::<u32, u32, 8>::new(), String::<16>::new());
        for word in words {
            heap.push(word).unwrap();
            counts.insert(word % 5, counts.get(&(word % 5)).unwrap_or(&0) + 1).unwrap();
        }
        let greatest: Vec<u32, 4> = (0..4).filter_map(|_| heap.pop()).collect();
        write!(text, "{:>12}", words[0]).unwrap();
        padded(greatest.into_iter().chain(counts.values().copied()).chain(of_bytes(text.as_bytes())))
    }
    on_num_complex |words| {
        use num_complex::Complex32;
        let [a, b, c, d, ..] = floats(words);
        let (z, w) = (Complex32::new(a, b), Complex32::new(c, d));
        of_floats([z * w, z / w, z.inv(), z.powi(5), z.conj() + w.norm_sqr()].into_iter().flat_map(|it| [it.re, it.im]))
    }
    on_half |words| {
        use half::{bf16, f16};
        let [a, b, ..] = floats(words);
        let (x, y, narrow) = (f16::from_f32(a), f16::from_f32(b * 1e-5), bf16::from_f32(a));
        let halves = [x, y, x * x + y, x / f16::from_f32(b), f16::from_f32(a * 1e4)].map(|it| u32::from(it.to_bits()));
        padded(halves.into_iter().chain([y.to_f32().to_bits(), (narrow * narrow).to_bits().into()]))
    }
    on_crypto_bigint |words| {
        use crypto_bigint::{CtEq, CtSelect, NonZero, U256};
        let [a, b] = [0, 32].map(|start| U256::from_le_slice(&bytes(words)[start..start + 32]));
        let modulus = NonZero::new(b.shr_vartime(70) | U256::ONE).unwrap();
        let chosen = a.ct_select(&a.wrapping_mul(&b), a.ct_ne(&b));
        padded(of_bytes(&chosen.to_le_bytes()).chain(of_bytes(&a.mul_mod(&b, &modulus).wrapping_add(&a.rem(&modulus)).to_le_bytes())))
    }
    on_memchr |words| {
        use memchr::{memchr, memchr2, memchr_iter, memmem, memrchr};
        let text = bytes(words).map(|byte| byte % 24);
        let found = [memchr(3, &text), memchr2(5, 7, &text[9..]), memrchr(11, &text), memmem::find(&text, &text[40..43]), memchr(30, &text)];
        padded(found.map(|at| at.map_or(u32::MAX, |at| at as u32)).into_iter().chain([memchr_iter(1, &text).count() as u32]))
    }
}
