// The file is shown the macros that every OpenCL compiler has, and none of one target or vendor.
// gpubmc: --block 2 => data-race
// gpubmc: --block 2 --std CL1.2 => verified
#if defined(__SPIR__) || defined(cl_intel_subgroups) || defined(cl_amd_media_ops) || !defined(cl_khr_fp64)
#error "these tell of one device"
#endif

kernel void store(global int* cell) {
#if __OPENCL_VERSION__ != 120
  *cell = 1;
#endif
}
