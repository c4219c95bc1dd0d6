// clang parses a file's host code too, so its commonest calls are declared. Nothing defines them: the host launches
// xelower's output through OpenCL or Level Zero.
#pragma once

#define XELOWER_HOST_API(api)                                                                                          \
  enum api##Error_t { api##Success };                                                                                  \
  enum api##MemcpyKind {                                                                                               \
    api##MemcpyHostToHost, api##MemcpyHostToDevice, api##MemcpyDeviceToHost, api##MemcpyDeviceToDevice,                \
    api##MemcpyDefault                                                                                                 \
  };                                                                                                                   \
  typedef struct api##Stream *api##Stream_t;                                                                           \
  typedef struct api##Event *api##Event_t;                                                                             \
  extern "C" int api##ConfigureCall(dim3, dim3, size_t = 0, api##Stream_t = 0);                                        \
  extern "C" int __##api##PushCallConfiguration(dim3, dim3, size_t = 0, api##Stream_t = 0);                            \
  const char *api##GetErrorString(api##Error_t);                                                                       \
  api##Error_t api##Malloc(...), api##MallocManaged(...), api##MallocHost(...), api##Free(...), api##FreeHost(...),    \
      api##Memcpy(...), api##MemcpyAsync(...), api##MemcpyToSymbol(...), api##MemcpyFromSymbol(...), api##Memset(...), \
      api##SetDevice(...), api##DeviceSynchronize(), api##DeviceReset(), api##GetLastError(), api##PeekAtLastError(),  \
      api##StreamCreate(...), api##StreamSynchronize(...), api##StreamDestroy(...), api##EventCreate(...),             \
      api##EventRecord(...), api##EventSynchronize(...), api##EventElapsedTime(...), api##EventDestroy(...);
XELOWER_HOST_API(cuda)
#ifdef __HIP__
XELOWER_HOST_API(hip)
#define hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...) kernel<<<grid, block, bytes, stream>>>(__VA_ARGS__)
#endif
