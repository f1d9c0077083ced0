// A Builder that can run what it has built, by replaying a witness.
#pragma once

#include "core/interpreter/replay.hpp"
#include "core/ir/builder.hpp"

namespace gpubmc::test {

class Program : public Builder {
 public:
  Operand lane() { return position(Position::ThreadIndex); }
  Operand is_lane(uint32_t number) { return compute(Op::Eq, lane(), i32(number)); }
  void assert_equal(Operand a, Operand b) { assert_that(compute(Op::Eq, a, b)); }
  void wait_for(Pointer flag, Order order) {
    while_loop([&] { return compute(Op::Eq, load(flag, 32, {order}), i32(0)); });
  }

  void build_kernel(uint32_t blocks, uint32_t threads, const Body& body) {
    const Operand kernel = function("kernel", body);
    built = build(function("main", [&] { join(launch(kernel, blocks, threads)); }));
  }

  // The kinds of the findings, with spaces between, or "none", or the axiom that the witness breaks.
  std::string run() {
    result = replay(built, options, Budget(), witness);
    if (result.violated) return std::string(name(*result.violated));
    std::string kinds;
    for (const Finding& finding : result.findings)
      kinds += (kinds.empty() ? "" : " ") + std::string(name(finding.kind));
    return kinds.empty() ? "none" : kinds;
  }

  std::string run_kernel(uint32_t blocks, uint32_t threads, const Body& body) {
    build_kernel(blocks, threads, body);
    return run();
  }

  std::string run_main(const Body& body) {
    built = build(function("main", body));
    return run();
  }

  const ThreadState& state(uint32_t thread) const { return result.execution->threads.at(ThreadId{thread}); }

  // The moment at which `thread` runs the `nth` instruction with this operation, outside any loop or call.
  Moment moment(uint32_t thread, Op op, unsigned nth = 0) const {
    for (const Function& function : built.functions) {
      for (const CodeBlock& block : function.blocks) {
        for (const Instruction& instruction : block.body) {
          if (instruction.op == op && nth-- == 0) return {ThreadId{thread}, instance_of({}, instruction.id)};
        }
      }
    }
    throw std::out_of_range("no such instruction");
  }

  Options options;
  Witness witness;
  Code built;
  Replay result;
};

}  // namespace gpubmc::test
