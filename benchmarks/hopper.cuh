// The instructions of Ampere and Hopper that the pipelined benchmarks use.
#pragma once

#include <cstdint>

__device__ inline uint32_t in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ inline void copy_16_bytes(void* to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(in_shared(to)), "l"(from) : "memory");
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" : : : "memory"); }

template <int Pending>
__device__ void await_copies() {
  asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
}

struct Mbarrier {
  __device__ void init(unsigned arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" : : "r"(in_shared(this)), "r"(arrivals) : "memory");
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(in_shared(this)) : "memory");
  }
  __device__ void arrive_and_expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :
                 : "r"(in_shared(this)), "r"(bytes)
                 : "memory");
  }
  __device__ void await(unsigned parity) {
    asm volatile(
        "{\n"
        ".reg .pred done;\n"
        "retry:\n"
        "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
        "@!done bra retry;\n"
        "}"
        :
        : "r"(in_shared(this)), "r"(parity)
        : "memory");
  }

  uint64_t word;
};
