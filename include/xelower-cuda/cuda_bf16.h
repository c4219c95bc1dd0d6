#pragma once
#include "xelower/narrow.h"

typedef __bf16 __nv_bfloat16, nv_bfloat16, __hip_bfloat16;
XELOWER_NARROW(__nv_bfloat16, __nv_bfloat162, bfloat16)
typedef __nv_bfloat162 nv_bfloat162, __hip_bfloat162;
