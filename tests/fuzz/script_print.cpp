// A Script as text, with only the fields that each command uses.
#include <fmt/format.h>

#include "tests/fuzz/script.hpp"

namespace gpubmc::fuzz {
namespace {

// By Command::Kind.
constexpr std::array kForms{
    "load {cell} {order} {scope}",
    "store {cell} = {number} {order} {scope}",
    "add 1 to {cell} {order} {scope}",
    "spin until {cell} = {number} {order} {scope}",
    "fence {order} {scope}",
    "proxy fence for {spaces}",
    "block barrier",
    "warp barrier",
    "exit",
    "copy {global} to {cell}",
    "bulk load {global} to {cell}, completing on {barrier}",
    "bulk store {cell} to {global}",
    "bulk add {cell} to {global}",
    "commit {queue}",
    "await {awaited} of {queue} but {number}",
    "product of {cell}",
    "matrix load {cell}",
    "matrix store {cell} = {number}",
    "init {barrier} for {number}",
    "inval {barrier}",
    "overwrite {barrier}",
    "init fence",
    "arrive {number} times at {barrier} expecting {bytes} bytes{relaxed} {scope}",
    "drop {number} from {barrier} expecting {bytes} bytes{relaxed} {scope}",
    "arrive early at {barrier}",
    "arrive after copies at {barrier}, incrementing {number}",
    "wait at {barrier} for {number}{relaxed} {scope}",
    "peek at {barrier} for {number}{relaxed} {scope}",
    "peek and wait at {barrier} for {number}{relaxed} {scope}",
    "wait at {barrier} for the own phase{relaxed} {scope}",
    "cluster arrive{relaxed}",
    "cluster wait",
    "numbered arrive at {barrier} among {number}",
    "numbered sync at {barrier} among {number}",
    "trigger",
    "join predecessor",
};
static_assert(kForms.size() == static_cast<size_t>(Command::Kind::JoinPredecessor) + 1);

template <class Enum>
const char* word(Enum value, std::initializer_list<const char*> words) {
  return words.begin()[static_cast<size_t>(value)];
}

std::string text(const Cell& cell, const char* what = "") {
  return fmt::format("{}{}[{}{}{}]", word(cell.region, {"input", "global", "shared", "remote"}), what, cell.index,
                     cell.adds_rank ? " + rank" : "", cell.adds_input ? " + 2 input" : "");
}

std::string text(const Command& c) {
  using fmt::arg;
  return word(c.condition, {"", "if input: ", "unless input: ", "if passed: ", "unless passed: "}) +
         fmt::format(fmt::runtime(kForms[static_cast<size_t>(c.kind)]), arg("cell", text(c.cell)),
                     arg("global", text(c.global)), arg("barrier", text(c.barrier, " barrier")),
                     arg("number", c.number), arg("bytes", c.bytes), arg("order", name(c.order)),
                     arg("scope", name(c.scope)), arg("relaxed", c.order == Order::Relaxed ? " relaxed" : ""),
                     arg("queue", name(c.queue)), arg("spaces", word(c.spaces, {"nothing", "global", "shared", "all"})),
                     arg("awaited", word(c.awaited, {"groups", "reads", "everything"}))) +
         (c.is_wide ? " (wide)" : "");
}

}  // namespace

std::string print(const Script& script) {
  std::string lines =
      fmt::format("{}: {} blocks of {} threads, warps of {}{}{}{}\n", script.idiom, script.blocks, script.threads,
                  script.warp_size, script.has_dependent_launch ? ", launched twice" : "",
                  script.leaves_cluster ? ", exits drop" : "", script.is_strict ? ", strict" : "");
  for (size_t at = 0; at < script.commands.size(); ++at) {
    std::string threads;
    for (unsigned thread = 0; thread < script.thread_count(); ++thread)
      threads += (script.commands[at].threads >> thread & 1) != 0 ? std::to_string(thread) : ".";
    lines += fmt::format("{:>3}  {}  {}\n", at + 1, threads, text(script.commands[at]));
  }
  return lines;
}

}  // namespace gpubmc::fuzz
