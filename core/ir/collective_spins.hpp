// Spin loops in which a whole block or warp meets: one thread polls, and tells the others through a barrier, a shuffle
// or shared memory. No thread can see alone that such a loop spins, so the code is given a vote, which every engine
// then runs.
//
// An iteration of a thread is *quiet* if it leaves the loop's state as it was, updates nothing to a new value, and
// makes the stores to shared memory that the one before made. After two that were quiet in all members, they and their
// memory are as they were after one, so the execution without the second has the same findings. They stop at the next
// barrier. If they have read the same again on the way, each waits in an ordinary spin loop for what it read to change,
// which is a hang if that never happens.
//
// The loop must be innermost, and have no effect but such stores and updates. Either its barriers are all of the block,
// with one on every iteration and for all memory, and only one thread stores; or they are all of one fixed set of
// lanes, with a shuffle or vote on every iteration that no other call in the kernel can meet, and it has no store. No
// block may be able to reach another's shared memory.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc {

// Takes and leaves finished code.
void bound_collective_spins(Code& code);

}  // namespace gpubmc
