// The reduction `symmetry`. Threads are interchangeable when every permutation of them maps the program to itself: its
// nodes, what precedes each, their scopes, its stops and all their terms. Each execution then has a twin, with the same
// findings, in which they reach a chosen write of theirs in the order of their ids. What the unroller settled, such as
// each thread's own element of an array, is no longer there to tell them apart.
//
// It does not hold for final states, which name threads.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

std::vector<Turns> find_turns(const Program& program, const Options& options, const Budget& budget);

}  // namespace gpubmc::encoder
