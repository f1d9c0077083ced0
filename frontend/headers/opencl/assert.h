// OpenCL has no such header, but a kernel that asserts may well include it. gpubmc/opencl.h defines the macro.
#pragma once
