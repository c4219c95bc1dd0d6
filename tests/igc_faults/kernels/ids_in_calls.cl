// Each work-item asks for its place in functions, and leaves 1 if the kernel's own answers are the same.
#define IDS(axis) (ulong4)(get_global_id(0), get_global_id(1), get_global_id(axis), get_global_linear_id())

__attribute__((noinline)) static ulong4 ids(uint axis) { return IDS(axis); }
__attribute__((noinline)) static size_t enqueued(uint axis) { return get_enqueued_local_size(axis); }

kernel void k(global int *out) {
    uint axis = get_global_id(0) % 4;
    out[get_global_linear_id()] = all(ids(axis) == IDS(axis)) && enqueued(axis) == get_enqueued_local_size(axis);
}
