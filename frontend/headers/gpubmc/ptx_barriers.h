// The part of <cuda/ptx> that has fences, mbarriers and the cluster's barrier.
#pragma once
#pragma clang system_header

namespace cuda {
namespace ptx {

template <dot_sem Sem, dot_scope Scope>
__device__ void fence(sem_t<Sem>, scope_t<Scope>) {
  __GPUBMC_BY_ORDERING(__GPUBMC_BARE, "fence");
}
__GPUBMC_LAZY void fence_mbarrier_init(sem_release_t, scope_cluster_t) {
  __GPUBMC_BARE("fence.mbarrier_init.release.cluster");
}
__GPUBMC_LAZY void fence_proxy_alias() { __GPUBMC_BARE("fence.proxy.alias"); }
__GPUBMC_LAZY void fence_proxy_async() { __GPUBMC_BARE("fence.proxy.async"); }
template <dot_space Space>
__device__ void fence_proxy_async(space_t<Space>) {
  __GPUBMC_BY_SPACE(__GPUBMC_BARE, "fence.proxy.async");
}
template <dot_scope Scope>
__device__ void fence_proxy_tensormap_generic(sem_release_t, scope_t<Scope>) {
  __GPUBMC_BY_SCOPE(__GPUBMC_BARE, "fence.proxy.tensormap::generic.release");
}
template <int __n_dim, dot_scope Scope>
__device__ void fence_proxy_tensormap_generic(sem_acquire_t, scope_t<Scope>, const void*, n32_t<__n_dim>) {
  __GPUBMC_BY_SCOPE(__GPUBMC_BARE, "fence.proxy.tensormap::generic.acquire");
}

__GPUBMC_LAZY void barrier_cluster_arrive(sem_release_t = {}) { __GPUBMC_BARE("barrier.cluster.arrive"); }
__GPUBMC_LAZY void barrier_cluster_arrive(sem_relaxed_t) { __GPUBMC_BARE("barrier.cluster.arrive.relaxed"); }
__GPUBMC_LAZY void barrier_cluster_wait(sem_acquire_t = {}) { __GPUBMC_BARE("barrier.cluster.wait"); }

#define __GPUBMC_STEP(opcode) asm volatile(opcode ".b64 [%0], %1;" ::"l"(barrier), "r"(count) : "memory")
#define __GPUBMC_LOCAL_STEP(opcode) __GPUBMC_STEP(opcode ".shared::cta")
#define __GPUBMC_REMOTE_STEP(opcode) __GPUBMC_STEP(opcode ".shared::cluster")
#define __GPUBMC_LOCAL_ARRIVAL(opcode) \
  asm volatile(opcode ".shared::cta.b64 %0, [%1], %2;" : "=l"(state) : "l"(barrier), "r"(count) : "memory")
#define __GPUBMC_REMOTE_ARRIVAL(opcode) \
  asm volatile(opcode ".cluster.shared::cluster.b64 _, [%0], %1;" ::"l"(barrier), "r"(count) : "memory")

__GPUBMC_LAZY void mbarrier_init(uint64_t* barrier, uint32_t count) { __GPUBMC_LOCAL_STEP("mbarrier.init"); }

// `rest` follows the last parameter.
#define __GPUBMC_ARRIVALS(name, opcode, rest)                                                                    \
  template <dot_sem Sem, dot_scope Scope>                                                                        \
  __device__ uint64_t name(sem_t<Sem>, scope_t<Scope>, space_shared_t, uint64_t* barrier, uint32_t count rest) { \
    uint64_t state;                                                                                              \
    __GPUBMC_BY_ORDERING(__GPUBMC_LOCAL_ARRIVAL, opcode);                                                        \
    return state;                                                                                                \
  }                                                                                                              \
  template <dot_sem Sem>                                                                                         \
  __device__ void name(sem_t<Sem>, scope_cluster_t, space_cluster_t, uint64_t* barrier, uint32_t count rest) {   \
    __GPUBMC_BY_SEM(__GPUBMC_REMOTE_ARRIVAL, opcode);                                                            \
  }
__GPUBMC_ARRIVALS(mbarrier_arrive, "mbarrier.arrive", = 1)
__GPUBMC_ARRIVALS(mbarrier_arrive_expect_tx, "mbarrier.arrive.expect_tx", )

__GPUBMC_LAZY uint64_t mbarrier_arrive(uint64_t* barrier, uint32_t count = 1) {
  return mbarrier_arrive(sem_release, scope_cta, space_shared, barrier, count);
}
__GPUBMC_LAZY uint64_t mbarrier_arrive_no_complete(uint64_t* barrier, uint32_t count) {
  uint64_t state;
  __GPUBMC_LOCAL_ARRIVAL("mbarrier.arrive.noComplete");
  return state;
}
template <dot_scope Scope>
__device__ void mbarrier_expect_tx(sem_relaxed_t, scope_t<Scope>, space_shared_t, uint64_t* barrier, uint32_t count) {
  __GPUBMC_BY_SCOPE(__GPUBMC_LOCAL_STEP, "mbarrier.expect_tx.relaxed");
}
template <dot_scope Scope>
__device__ void mbarrier_expect_tx(sem_relaxed_t, scope_t<Scope>, space_cluster_t, uint64_t* barrier, uint32_t count) {
  __GPUBMC_BY_SCOPE(__GPUBMC_REMOTE_STEP, "mbarrier.expect_tx.relaxed");
}

#define __GPUBMC_TEST_OF_PHASE(opcode)                                                           \
  asm volatile("{ .reg .pred p; " opcode ".shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" \
               : "=r"(passed)                                                                    \
               : "l"(barrier), "l"(uint64_t(phase))                                              \
               : "memory")
// The last parameter, a hint of how long to wait, changes nothing.
#define __GPUBMC_TESTS_OF_PHASE(name, opcode, Phase)                                               \
  template <dot_sem Sem, dot_scope Scope>                                                          \
  __device__ bool name(sem_t<Sem>, scope_t<Scope>, uint64_t* barrier, Phase phase, uint32_t = 0) { \
    uint32_t passed;                                                                               \
    __GPUBMC_BY_ORDERING(__GPUBMC_TEST_OF_PHASE, opcode);                                          \
    return passed;                                                                                 \
  }                                                                                                \
  __GPUBMC_LAZY bool name(uint64_t* barrier, Phase phase, uint32_t = 0) {                          \
    return name(sem_acquire, scope_cta, barrier, phase);                                           \
  }
__GPUBMC_TESTS_OF_PHASE(mbarrier_test_wait, "mbarrier.test_wait", uint64_t)
__GPUBMC_TESTS_OF_PHASE(mbarrier_try_wait, "mbarrier.try_wait", uint64_t)
__GPUBMC_TESTS_OF_PHASE(mbarrier_test_wait_parity, "mbarrier.test_wait.parity", uint32_t)
__GPUBMC_TESTS_OF_PHASE(mbarrier_try_wait_parity, "mbarrier.try_wait.parity", uint32_t)

__GPUBMC_LAZY void cp_async_mbarrier_arrive(uint64_t* barrier) {
  asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"l"(barrier) : "memory");
}
__GPUBMC_LAZY void cp_async_mbarrier_arrive_noinc(uint64_t* barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"l"(barrier) : "memory");
}

}  // namespace ptx
}  // namespace cuda
