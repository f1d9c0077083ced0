// Included before every C or C++ file.
#pragma once
#pragma clang system_header

#include "common.h"

#ifdef __cplusplus
__GPUBMC_ANNOTATION void __VERIFIER_memory_scope_work_group();
__GPUBMC_ANNOTATION void __VERIFIER_memory_scope_device();
__GPUBMC_ANNOTATION void __VERIFIER_memory_scope_system();
__GPUBMC_ANNOTATION void __VERIFIER_thread_local_id(int);
__GPUBMC_ANNOTATION void __VERIFIER_thread_global_id(int);
__GPUBMC_ANNOTATION void __VERIFIER_thread_group_id(int);
__GPUBMC_ANNOTATION void __VERIFIER_thread_kernel_id(int);
__GPUBMC_ANNOTATION void __VERIFIER_groupsize(int);
#endif
