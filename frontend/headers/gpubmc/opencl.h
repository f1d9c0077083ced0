// Included before every OpenCL file. Clang itself declares the builtins.
#pragma once
#pragma clang system_header

#include "common.h"

__attribute__((overloadable, noreturn)) void __gpubmc_fail(__constant char* message, __constant char* assertion);

#include "../opencl/assert.h"

// The device is taken to be of the version that the kernel is compiled for.
#if defined(__OPENCL_VERSION__)
#elif __OPENCL_C_VERSION__ == 300
#define __OPENCL_VERSION__ 300
#elif __OPENCL_C_VERSION__ == 200
#define __OPENCL_VERSION__ 200
#else
#define __OPENCL_VERSION__ 120
#endif

// SPIR is only how gpubmc compiles. Clang's header has read these by now.
#undef __SPIR
#undef __SPIR__
#undef __SPIR64
#undef __SPIR64__
