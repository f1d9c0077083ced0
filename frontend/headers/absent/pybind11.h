// In place of a header of pybind11's that is not found. The body of a module is host code like any other.
#pragma once
#pragma clang system_header

#define __GPUBMC_PASTE(a, b) a##b
#define __GPUBMC_NUMBERED(name, number) __GPUBMC_PASTE(name, number)
// Nothing instantiates it, so its uses of the variable need no declarations.
#define __GPUBMC_BINDINGS(variable) \
  template <class __Module>         \
  static void __GPUBMC_NUMBERED(__gpubmc_bindings, __LINE__)(__Module & variable)

#define PYBIND11_MODULE(name, variable, ...) __GPUBMC_BINDINGS(variable)
