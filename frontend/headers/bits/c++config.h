// Settings of libstdc++.
#pragma once
#pragma clang system_header

#include_next <bits/c++config.h>

// std::string is instantiated in the program, instead of being left to the shared library.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1

// As under the thread sanitizer: otherwise shared_ptr reads its two counts in one atomic access, which races with the
// narrower ones that change them.
#undef _GLIBCXX_TSAN
#define _GLIBCXX_TSAN 1
