#pragma once
#include "xelower/narrow.h"

typedef _Float16 __half, half;
XELOWER_NARROW(__half, __half2, half)
typedef __half2 half2;
