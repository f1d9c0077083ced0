// Included before every OpenCL file. Clang itself declares the builtins.
#pragma once
#pragma clang system_header

#include "common.h"

__attribute__((overloadable, noreturn)) void __gpubmc_fail(__constant char* message, __constant char* assertion);

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __gpubmc_fail("an assertion fails", #condition))
#endif
