; SYMPTOM: lacks 4272
; That is CLK_R, which has to be added to the result of OpImageQueryOrder.
target triple = "spirv64"

declare spir_func i32 @_Z23get_image_channel_order14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))

define spir_kernel void @k(ptr addrspace(1) %out, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image) {
  %order = call spir_func i32 @_Z23get_image_channel_order14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
  store i32 %order, ptr addrspace(1) %out
  ret void
}
