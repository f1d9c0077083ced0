// The reduction `symmetry`. Threads are interchangeable when every permutation of them maps the program to itself: its
// nodes, what precedes each, their scopes, its stops and all their terms. Each execution then has a permuted one, with
// the same findings, in which they reach a chosen write of theirs in the order of their ids. What the unroller settled,
// such as each thread's own element of an array, is no longer there to tell them apart.
//
// It does not hold for final states, which name threads.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

// Adds to DerivedFacts::symmetry_orders.
void break_symmetry(Program& program, Context& context);

}  // namespace gpubmc::encoder
