//! A path tracer: a work-item follows random rays from the camera through its pixel.
#![no_std]

use glam::{Vec3, vec3};
use xelower_device::*;

const BOUNCES: u32 = 8;
const CAMERA: Vec3 = vec3(0.0, 1.5, 6.5);

enum Material {
    Matte(Vec3),
    Metal { tint: Vec3, roughness: f32 },
    Glass,
}

struct Sphere {
    centre: Vec3,
    radius: f32,
    material: Material,
}

const fn on_floor(x: f32, z: f32, radius: f32, material: Material) -> Sphere {
    Sphere { centre: vec3(x, radius, z), radius, material }
}

static SCENE: [Sphere; 6] = [
    on_floor(-2.2, -0.4, 1.0, Material::Matte(vec3(0.8, 0.15, 0.1))),
    on_floor(0.0, 0.2, 1.0, Material::Glass),
    on_floor(2.2, -0.4, 1.0, Material::Metal { tint: vec3(0.9, 0.7, 0.35), roughness: 0.05 }),
    on_floor(-1.2, 1.9, 0.35, Material::Metal { tint: vec3(0.85, 0.85, 0.9), roughness: 0.0 }),
    on_floor(1.3, 1.9, 0.35, Material::Matte(vec3(0.05, 0.3, 0.75))),
    on_floor(-1.2, -4.0, 0.7, Material::Matte(vec3(0.15, 0.6, 0.2))),
];
static TILES: [Material; 2] = [Material::Matte(Vec3::splat(0.75)), Material::Matte(Vec3::splat(0.3))];

/// Writes red, green, blue and alpha for each pixel. The launch has the size of the picture.
#[kernel(work_group_size = [8, 8])]
pub fn render(pixels: &[Shared<[u8; 4]>], samples: u32) {
    let ([x, y], [width, height]) = ([0, 1].map(global_id), [0, 1].map(global_size));
    let mut random = Random((y * width + x) as u32);
    let mut light = Vec3::ZERO;
    for _ in 0..samples {
        let right = x as f32 + random.next() - width as f32 / 2.0;
        let up = height as f32 * 0.35 - y as f32 - random.next();
        light += trace(CAMERA, vec3(right, up, -1.5 * height as f32).normalize(), &mut random);
    }
    let [red, green, blue] = (light / samples as f32).to_array().map(|linear| (255.0 * linear.sqrt()) as u8);
    pixels[y * width + x].set([red, green, blue, 255]);
}

/// The light that arrives along a ray.
fn trace(mut origin: Vec3, mut direction: Vec3, random: &mut Random) -> Vec3 {
    let mut passed = Vec3::ONE;
    for _ in 0..BOUNCES {
        let Some((distance, normal, material)) = first_hit(origin, direction) else {
            return passed * Vec3::ONE.lerp(vec3(0.35, 0.55, 1.0), direction.y.max(0.0).sqrt());
        };
        origin += distance * direction;
        let (next, colour) = match *material {
            Material::Matte(colour) => (normal + random.direction(), colour),
            Material::Metal { tint, roughness } => (direction.reflect(normal) + roughness * random.direction(), tint),
            Material::Glass => (through_glass(direction, normal, random.next()), Vec3::ONE),
        };
        (direction, passed) = (next.normalize_or(normal), passed * colour);
    }
    Vec3::ZERO
}

/// How far the ray goes, the outward normal there, and what it meets.
fn first_hit(origin: Vec3, direction: Vec3) -> Option<(f32, Vec3, &'static Material)> {
    const TOO_NEAR: f32 = 1e-3;
    let to_floor = -origin.y / direction.y;
    let tile = (origin + to_floor * direction).floor().as_ivec3();
    let mut first = (to_floor > TOO_NEAR).then(|| (to_floor, Vec3::Y, &TILES[((tile.x ^ tile.z) & 1) as usize]));
    for sphere in &SCENE {
        let offset = sphere.centre - origin;
        let middle = offset.dot(direction);
        // Not a number, and so no hit, if the ray passes by.
        let half_chord = (middle * middle - offset.length_squared() + sphere.radius * sphere.radius).sqrt();
        let distance = if middle - half_chord > TOO_NEAR { middle - half_chord } else { middle + half_chord };
        if distance > TOO_NEAR && first.is_none_or(|(nearest, ..)| distance < nearest) {
            first = Some((distance, (distance * direction - offset) / sphere.radius, &sphere.material));
        }
    }
    first
}

fn through_glass(direction: Vec3, outward: Vec3, chance: f32) -> Vec3 {
    let (normal, ratio) = if direction.dot(outward) < 0.0 { (outward, 1.0 / 1.5) } else { (-outward, 1.5) };
    let bent = direction.refract(normal, ratio);
    let reflectance = 0.04 + 0.96 * (1.0 + direction.dot(normal)).powi(5);
    if bent == Vec3::ZERO || chance < reflectance { direction.reflect(normal) } else { bent }
}

struct Random(u32);

impl Random {
    /// From 0 up to 1.
    fn next(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let mixed = (self.0 ^ self.0 >> (4 + (self.0 >> 28))).wrapping_mul(277_803_737);
        (mixed >> 8) as f32 / (1 << 24) as f32
    }

    fn direction(&mut self) -> Vec3 {
        loop {
            let point = 2.0 * vec3(self.next(), self.next(), self.next()) - 1.0;
            if (1e-4..1.0).contains(&point.length_squared()) {
                return point.normalize();
            }
        }
    }
}

#[test]
fn the_sky_is_blue_and_the_left_sphere_red() {
    let mut pixels = [[0; 4]; 32 * 16];
    let shared = Shared::slice(&mut pixels);
    host::launch([32, 16], [8, 8], || render(shared, 16));
    let ([sky_red, _, sky_blue, _], [red, _, blue, _]) = (pixels[0], pixels[7 * 32 + 8]);
    assert!(sky_blue > sky_red && red > blue + 40);
}
