// The numbers that marker calls carry, shared by the replacement headers, the runtime and the lowering. Orders are
// the compiler's __ATOMIC_* values. Scopes and address spaces are numbered as clang numbers OpenCL's.
#pragma once

enum {
  __GPUBMC_THREAD,
  __GPUBMC_BLOCK,
  __GPUBMC_DEVICE,
  __GPUBMC_SYSTEM,
  __GPUBMC_WARP,
  __GPUBMC_CLUSTER,
  __GPUBMC_SCOPES
};

enum { __GPUBMC_LOCAL_SPACE = 1, __GPUBMC_GLOBAL_SPACE = 2, __GPUBMC_ALL_SPACES = 3 };

enum {
  __GPUBMC_THREAD_INDEX,
  __GPUBMC_BLOCK_INDEX,
  __GPUBMC_BLOCK_SIZE,
  __GPUBMC_GRID_SIZE,
  __GPUBMC_GRID_NUMBER,
  __GPUBMC_DEVICE_NUMBER,
  __GPUBMC_IS_COOPERATIVE,
  __GPUBMC_CLUSTER_SIZE,
  __GPUBMC_PREDECESSOR,
  __GPUBMC_POSITIONS
};

enum { __GPUBMC_SHUFFLE_INDEX, __GPUBMC_SHUFFLE_UP, __GPUBMC_SHUFFLE_DOWN, __GPUBMC_SHUFFLE_XOR };

// Lanes meet only at collectives of one form. A reduction's is REDUCTION plus its update, and that of a warp which
// gathers for a numbered barrier is BARRIER plus that barrier's name.
enum {
  __GPUBMC_FORM_BALLOT,
  __GPUBMC_FORM_ANY,
  __GPUBMC_FORM_ALL,
  __GPUBMC_FORM_UNIFORM,
  __GPUBMC_FORM_MATCH_ANY,
  __GPUBMC_FORM_MATCH_ALL,
  __GPUBMC_FORM_WITHOUT_MASK,
  __GPUBMC_FORM_ACTIVE,
  __GPUBMC_FORM_CONVERGED,
  __GPUBMC_FORM_REDUCTION,
  __GPUBMC_FORM_ELECT = 32,
  __GPUBMC_FORM_MATRIX,
  __GPUBMC_FORM_BARRIER = 64
};

// Whether the lanes of a collective must be at one instance of one call. As a rule they must only where they have no
// independent progress.
enum { __GPUBMC_AS_A_RULE, __GPUBMC_AT_ONE_CALL, __GPUBMC_AT_ANY_CALL, __GPUBMC_MEETINGS };

// What an instruction asks of its pointer: the state spaces that it may point into, and more.
enum {
  __GPUBMC_IN_GLOBAL = 1,
  __GPUBMC_IN_SHARED = 2,
  __GPUBMC_IN_LOCAL = 4,
  __GPUBMC_IN_CONSTANT = 8,
  __GPUBMC_IN_ANY = 15,
  __GPUBMC_NON_COHERENT = 16,
  __GPUBMC_IN_OWN_BLOCK = 32,
  __GPUBMC_BY_ANY_LANE = 64
};

// What a shared address becomes a pointer for. One in a matrix descriptor has no rank, and is of the thread's own
// block.
enum { __GPUBMC_CONVERTED, __GPUBMC_ACCESSED, __GPUBMC_IN_DESCRIPTOR };

// The type of the elements that a bulk reduction updates. Whether an integer has a sign is part of the update.
enum { __GPUBMC_INT32, __GPUBMC_INT64, __GPUBMC_HALF, __GPUBMC_BRAIN_FLOAT, __GPUBMC_FLOAT, __GPUBMC_DOUBLE };

// On a floating-point operand, ADD, SUB, MIN and MAX are the floating-point operations.
enum {
  __GPUBMC_EXCHANGE,
  __GPUBMC_ADD,
  __GPUBMC_SUB,
  __GPUBMC_AND,
  __GPUBMC_OR,
  __GPUBMC_XOR,
  __GPUBMC_NAND,
  __GPUBMC_MIN,
  __GPUBMC_MAX,
  __GPUBMC_UNSIGNED_MIN,
  __GPUBMC_UNSIGNED_MAX,
  __GPUBMC_INC,
  __GPUBMC_DEC,
  __GPUBMC_UPDATES
};

// As in core/ir/agents.hpp.
enum { __GPUBMC_COPIES, __GPUBMC_BULK, __GPUBMC_PRODUCTS, __GPUBMC_MATRICES, __GPUBMC_INITS, __GPUBMC_QUEUES };
enum { __GPUBMC_GROUPS, __GPUBMC_GROUP_READS, __GPUBMC_EVERYTHING, __GPUBMC_AWAITED };
enum {
  __GPUBMC_COPY = 1,
  __GPUBMC_COPY_SIGNAL,
  __GPUBMC_BULK_LOAD,
  __GPUBMC_BULK_STORE,
  __GPUBMC_PRODUCT,
  __GPUBMC_MATRIX,
  __GPUBMC_REMOTE_STORE,
  __GPUBMC_INIT,
  __GPUBMC_INIT_SIGNAL,
  __GPUBMC_AGENTS
};

// As in core/ir/phases.hpp: where each field of a barrier's word begins, then those that only a step has.
enum {
  __GPUBMC_PENDING_AT = 0,
  __GPUBMC_EXPECTED_AT = 16,
  __GPUBMC_BYTES_AT = 32,
  __GPUBMC_PHASE_AT = 53,
  __GPUBMC_TAG_AT = 62,
  __GPUBMC_FRESH_COUNT_AT = 16,
  __GPUBMC_DROPS_AT = 53,
  __GPUBMC_INCREMENTS_AT,
  __GPUBMC_MUST_NOT_COMPLETE_AT,
  __GPUBMC_REVEALS_COUNT_AT,
  __GPUBMC_IS_LATE_AT,
  __GPUBMC_ARRIVED_IN_AT
};
enum { __GPUBMC_TEST_PASSED = 1, __GPUBMC_TEST_LIVE = 2 };

// The formats of 8-bit floats. AMD's, which have one zero and one NaN, are FNUZ more.
enum { __GPUBMC_E4M3, __GPUBMC_E5M2, __GPUBMC_FNUZ };

// What an AMD thread waits for. IN_PLACE: the compiler moves no access across that wait.
enum { __GPUBMC_SHARED_ACCESSES = 1, __GPUBMC_GLOBAL_LOADS = 2, __GPUBMC_GLOBAL_STORES = 4, __GPUBMC_IN_PLACE = 8 };

// An address is an object's number and this many bits of offset.
enum { __GPUBMC_OFFSET_BITS = 38, __GPUBMC_MAX_OBJECTS = 1 << (64 - __GPUBMC_OFFSET_BITS) };

enum { __GPUBMC_MAX_DEVICES = 8, __GPUBMC_DEVICES_TOLD = 2 };

// How many of them cudaFuncSetAttribute can set.
enum { __GPUBMC_KERNEL_ATTRIBUTES = 8 };

enum { __GPUBMC_BY_MALLOC, __GPUBMC_BY_NEW, __GPUBMC_BY_NEW_ARRAY, __GPUBMC_BY_RUNTIME, __GPUBMC_ALLOCATORS };

// The home of an object. A device's number is added to __GPUBMC_ON_DEVICE.
enum {
  __GPUBMC_ANYWHERE,
  __GPUBMC_ON_HOST,
  __GPUBMC_NOWHERE,
  __GPUBMC_WITH_CALLER,
  __GPUBMC_ON_DEVICE,
  __GPUBMC_HOMES = __GPUBMC_ON_DEVICE + __GPUBMC_MAX_DEVICES
};

// An access through a pointer in this address space, which no target has, reaches an object in any home.
enum { __GPUBMC_UNRESTRICTED_SPACE = 99 };

#define __GPUBMC_MEMORY_SUFFICES "no allocation fails for lack of memory"
