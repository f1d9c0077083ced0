// Makes libstdc++ instantiate std::string in the program, instead of leaving it to the shared library.
#pragma once
#pragma clang system_header

#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
