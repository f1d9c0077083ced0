// The instructions of the explained_*.cu files, whose lines pin the wording of findings and the size of repairs.
#pragma once

#ifndef SLIP
#define SLIP 0
#endif

using Word = unsigned long long;

__device__ inline unsigned in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ inline void copy(int* to, const int* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(in_shared(to)), "l"(from) : "memory");
}
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int Pending>
__device__ inline void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

__device__ inline void set_up(Word* barrier, int count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(in_shared(barrier)), "r"(count) : "memory");
}
__device__ inline void arrive(Word* barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(in_shared(barrier)) : "memory");
}
__device__ inline void arrive_relaxed(Word* barrier) {
  asm volatile("mbarrier.arrive.relaxed.cta.shared.b64 _, [%0];" ::"r"(in_shared(barrier)) : "memory");
}
__device__ inline void arrive_expecting(Word* barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(in_shared(barrier)), "r"(bytes) : "memory");
}
__device__ inline void arrive_in(Word* barrier, int rank) {
  asm volatile("{ .reg .b32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }" ::"r"(
                   in_shared(barrier)),
               "r"(rank)
               : "memory");
}
__device__ inline void await_parity(Word* barrier, int parity) {
  unsigned passed;
  do {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(passed)
                 : "r"(in_shared(barrier)), "r"(parity)
                 : "memory");
  } while (!passed);
}

__device__ inline void load_in_bulk(void* to, const void* from, int bytes, Word* barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(in_shared(to)),
      "l"(from), "r"(bytes), "r"(in_shared(barrier))
      : "memory");
}
__device__ inline void store_in_bulk(void* to, const void* from, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "r"(in_shared(from)), "r"(bytes)
               : "memory");
}
__device__ inline void fence_proxies() { asm volatile("fence.proxy.async;" ::: "memory"); }
