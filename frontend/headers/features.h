// The C library must learn what the real compiler can do, whichever one the program is told of. It must also see an
// unoptimised build, or it puts inline code of its own in place of the functions that the runtime models.
#pragma once
#pragma clang system_header

#pragma push_macro("__GNUC__")
#pragma push_macro("__GNUC_MINOR__")
#pragma push_macro("__clang__")
#pragma push_macro("__clang_major__")
#pragma push_macro("__clang_minor__")
#pragma push_macro("__OPTIMIZE__")
#undef __OPTIMIZE__
#ifndef __clang__
#undef __GNUC__
#undef __GNUC_MINOR__
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#define __clang__ 1
#define __clang_major__ 19
#define __clang_minor__ 1
#endif

#include_next <features.h>

#pragma pop_macro("__GNUC__")
#pragma pop_macro("__GNUC_MINOR__")
#pragma pop_macro("__clang__")
#pragma pop_macro("__clang_major__")
#pragma pop_macro("__clang_minor__")
#pragma pop_macro("__OPTIMIZE__")

// These two would read the compiler's version anew at each use.
#undef __GNUC_PREREQ
#define __GNUC_PREREQ(major, minor) ((major) * 100 + (minor) <= 402)
#undef __glibc_clang_prereq
#define __glibc_clang_prereq(major, minor) ((major) * 100 + (minor) <= 1901)

#define __NO_CTYPE 1
