kernel void k(global const float4 *bodies, global float *pulls, uint n) {
    size_t i = get_global_id(0);
    float3 me = bodies[i].xyz, pull = 0;
    for (uint j = 0; j < n; j++) {
        float4 other = bodies[j];
        float3 d = other.xyz - me;
        float square = d.x * d.x + d.y * d.y + d.z * d.z + 0.01f;
        pull += d * (other.w / (square * sqrt(square)));
    }
    vstore3(pull, i, pulls);
}
