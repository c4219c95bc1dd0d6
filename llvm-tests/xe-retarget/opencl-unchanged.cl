// A proper OpenCL module comes out as it went in.
// RUN: clang -cl-std=CL2.0 -target spirv64 -O0 -S -emit-llvm %s -o - | opt -S -o %t.ll
// RUN: %lower xe-retarget %t.ll | grep -v '^; ModuleID' | sed 's/ *; preds.*//' > %t.after
// RUN: grep -v '^; ModuleID' %t.ll | sed 's/ *; preds.*//' | diff - %t.after

constant int table[2] = {1, 2};
void put(int *to, int value) { *to = value; }

kernel void k(global int *out) {
  local int shared;
  int mine;
  put(&mine, table[out[0]]);
  if (get_local_id(0) == 0) put(&shared, mine);
  barrier(CLK_LOCAL_MEM_FENCE);
  put(out, shared);
}
