// CUDA's C functions for an mbarrier. An attempt with a time limit is one test: the time may always be up.
#pragma once
#pragma clang system_header

#include <stdint.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

__GPUBMC_INLINE uint32_t __mbarrier_maximum_count() { return (1 << 14) - 1; }

__GPUBMC_LAZY void __mbarrier_init(__mbarrier_t* barrier, uint32_t expected) {
  asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(barrier), "r"(expected));
}
__GPUBMC_LAZY void __mbarrier_inval(__mbarrier_t* barrier) { asm volatile("mbarrier.inval.b64 [%0];" ::"l"(barrier)); }

__GPUBMC_LAZY __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  __mbarrier_token_t token;
  asm volatile("mbarrier.arrive.b64 %0, [%1];" : "=l"(token) : "l"(barrier));
  return token;
}
__GPUBMC_LAZY __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  __mbarrier_token_t token;
  asm volatile("mbarrier.arrive_drop.b64 %0, [%1];" : "=l"(token) : "l"(barrier));
  return token;
}

__GPUBMC_LAZY bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  unsigned has_completed;
  asm volatile("mbarrier.test_wait.b64 %0, [%1], %2;" : "=r"(has_completed) : "l"(barrier), "l"(token));
  return has_completed;
}
// A token is its phase's parity.
__GPUBMC_LAZY bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  return __mbarrier_test_wait(barrier, parity);
}
__GPUBMC_LAZY bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token, uint32_t) {
  return __mbarrier_test_wait(barrier, token);
}
__GPUBMC_LAZY bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity, uint32_t) {
  return __mbarrier_test_wait(barrier, parity);
}

// PTX gives this no meaning for the tokens above, so a call is refused.
__device__ uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token);
