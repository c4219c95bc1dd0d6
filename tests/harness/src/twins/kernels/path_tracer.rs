#[repr(C)]
#[derive(Clone, Copy)]
pub struct Vector(f32, f32, f32);

impl Vector {
    fn plus(self, other: Self, times: f32) -> Self {
        Self(self.0 + other.0 * times, self.1 + other.1 * times, self.2 + other.2 * times)
    }

    fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    fn unit(self) -> Self {
        let scale = 1.0 / unsafe { sqrtf(self.dot(self)) };
        Self(self.0 * scale, self.1 * scale, self.2 * scale)
    }
}

#[repr(C, align(16))]
pub struct Sphere { centre: Vector, radius: f32 }

impl Sphere {
    fn hit(&self, origin: Vector, direction: Vector) -> Option<f32> {
        let offset = self.centre.plus(origin, -1.0);
        let along = offset.dot(direction);
        let square = along * along - offset.dot(offset) + self.radius * self.radius;
        (square > 0.0).then(|| along - unsafe { sqrtf(square) }).filter(|&distance| distance > 0.001)
    }
}

struct Random(u32);

impl Random {
    fn next(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(1664525).wrapping_add(1013904223);
        (self.0 >> 8) as f32 * (1.0 / 16777216.0) - 0.5
    }
}

fn trace(spheres: &[Sphere], mut direction: Vector, random: &mut Random) -> f32 {
    let (mut origin, mut weight) = (Vector(0.5, 0.5, -1.0), 1.0);
    for _ in 0..4 {
        let mut nearest: Option<(f32, &Sphere)> = None;
        for sphere in spheres {
            match sphere.hit(origin, direction) {
                Some(distance) if nearest.is_none_or(|it| distance < it.0) => nearest = Some((distance, sphere)),
                _ => {}
            }
        }
        let Some((distance, sphere)) = nearest else { return weight * (direction.1 + 1.0) };
        origin = origin.plus(direction, distance);
        let normal = origin.plus(sphere.centre, -1.0).unit();
        direction = normal.plus(Vector(random.next(), random.next(), random.next()), 1.0).unit();
        weight *= 0.7;
    }
    0.0
}

#[no_mangle]
pub unsafe extern "C" fn k(spheres: *const Sphere, image: *mut f32, count: u32) {
    let (spheres, i) = (from_raw_parts(spheres, count as usize), get_global_id(0));
    let mut random = Random(i as u32);
    let sample = |_| trace(spheres, Vector(random.next(), random.next(), 1.0).unit(), &mut random);
    *image.add(i) = (0..4).map(sample).fold(0.0, |sum, light| sum + light);
}
