// libcu++'s scopes, which cooperative groups name too.
#pragma once
#pragma clang system_header

#ifdef __GPUBMC_REAL_LIBCU
#include <cuda/atomic>
#else
namespace cuda {
// Programs compare these, so they have libcu++'s numbers.
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };
}  // namespace cuda
#endif
