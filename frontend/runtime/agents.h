// The markers of agents, split barriers and clusters; markers.hpp describes them.
#pragma once

#include "warps.h"

Lanes __gpubmc_warp_meet(unsigned form, bool precedes_agent);
unsigned long __gpubmc_warp_move(unsigned long value, unsigned lane);
// `function` must be named, and have no debug info. It may compute and access memory, and nothing else.
void __gpubmc_issue(int agent, void* function, ...);
void __gpubmc_commit(int queue);
void __gpubmc_await(int queue, int awaited, unsigned pending);
void __gpubmc_proxy_fence(int spaces);
void __gpubmc_set_barrier(void* barrier, unsigned long word, bool is_inval);
unsigned long __gpubmc_phase_step(void* barrier, unsigned long step, int order, int scope, bool is_builtin);
unsigned __gpubmc_phase_test(void* barrier, unsigned phase, int order, int scope, bool is_builtin);
void* __gpubmc_in_block(const void* pointer, unsigned rank);
unsigned __gpubmc_rank_of(const void* pointer);
bool __gpubmc_is_strict(void);
unsigned char __gpubmc_variant(unsigned count);
void* __gpubmc_qualified(const void* pointer, unsigned demands, unsigned alignment);
