// The macros that the user's compiler defines before the first line of a file. Clang's own give way to them.
#pragma once

#include "frontend/units.hpp"

namespace gpubmc::frontend {

// The database's, or else nvcc with gcc for CUDA, gcc for the files that go with it, and clang for the rest.
Compiler compiler_of(const Unit& unit);
// Whether that compiler takes the file for CUDA, and not only for C++ that calls the runtime.
bool is_cuda_source(const Unit& unit);

// As CUDART_VERSION and HIP_VERSION count. A -D of one of a toolkit's macros decides the others too.
unsigned cuda_version(const Unit& unit);
unsigned hip_version(const Unit& unit);
// What the runtime reports.
unsigned toolkit_version(const Unit& unit);
// Such as "CUDA 12.0".
std::string toolkit_name(const Unit& unit);

// What nvcc's -arch=all stands for, or -arch=all-major.
std::vector<Architecture> architectures_of(unsigned cuda_version, bool only_major);
// With the default of the unit's language.
Architecture architecture_of(const Unit& unit);

// These give clang's flags, which go before the user's.
std::vector<std::string> compiler_macros(const Unit& unit);
std::vector<std::string> gcc_macros(const Unit& unit);
// For a unit that is compiled with the headers of CUDA or HIP.
std::vector<std::string> toolkit_macros(const Unit& unit, Side side);
// Clang's OpenCL has the extensions of several vendors at once, as no device has.
std::vector<std::string> without_vendor_extensions();

}  // namespace gpubmc::frontend
