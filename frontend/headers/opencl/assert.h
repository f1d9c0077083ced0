// OpenCL has no such header, but a kernel that asserts may well include it. As in C, each inclusion heeds NDEBUG anew.
#pragma clang system_header

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __gpubmc_fail("an assertion fails", #condition))
#endif
