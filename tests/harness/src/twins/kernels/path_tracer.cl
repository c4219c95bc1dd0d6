static float product(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static float3 unit(float3 v) { return v * (1.0f / sqrt(product(v, v))); }

static float next(uint *random) {
    *random = *random * 1664525 + 1013904223;
    return (*random >> 8) * (1.0f / 16777216.0f) - 0.5f;
}

static float trace(global const float4 *spheres, uint count, float3 direction, uint *random) {
    float3 origin = (float3)(0.5f, 0.5f, -1.0f);
    float weight = 1;
    for (int bounce = 0; bounce < 4; bounce++) {
        int nearest = -1;
        float least = INFINITY;
        for (uint i = 0; i < count; i++) {
            float4 sphere = spheres[i];
            float3 offset = sphere.xyz - origin;
            float along = product(offset, direction);
            float square = along * along - product(offset, offset) + sphere.w * sphere.w;
            if (square > 0) {
                float distance = along - sqrt(square);
                if (distance > 0.001f && distance < least) least = distance, nearest = i;
            }
        }
        if (nearest < 0) return weight * (direction.y + 1);
        origin += direction * least;
        float x = next(random), y = next(random), z = next(random);
        direction = unit(unit(origin - spheres[nearest].xyz) + (float3)(x, y, z));
        weight *= 0.7f;
    }
    return 0;
}

kernel void k(global const float4 *spheres, global float *image, uint count) {
    size_t i = get_global_id(0);
    uint random = i;
    float sum = 0;
    for (int sample = 0; sample < 4; sample++) {
        float x = next(&random), y = next(&random);
        sum += trace(spheres, count, unit((float3)(x, y, 1)), &random);
    }
    image[i] = sum;
}
