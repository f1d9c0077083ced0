// Short ways to run the stages of the SMT engine on a program.
#pragma once

#include <functional>

#include "encoder/reduce/pipeline.hpp"
#include "encoder/unroll/unroll.hpp"
#include "solver/smt/smt.hpp"
#include "tests/dpor/programs.hpp"

namespace gpubmc::test {

// The protocol prover would leave the encoder nothing to do.
inline Options without(Reduction reduction) {
  Options options;
  options.disable(Reduction::Protocols);
  options.disable(reduction);
  return options;
}

inline Run prove(const Code& code, const Options& options = without(Reduction::Protocols)) {
  const Budget unlimited;
  Context context{options, unlimited};
  Result result = smt::check(code, context);
  return {std::move(result), context.stats};
}

inline encoder::Program unrolled(const Code& code, const Options& options = {}) {
  const Budget unlimited;
  Context context{options, unlimited};
  Registry registry(code);
  encoder::Refinements refinements;
  for (;;) {
    std::optional<encoder::Program> program = encoder::unroll(code, context, registry, refinements);
    if (!program) continue;
    encoder::reduce(*program, context);
    return std::move(*program);
  }
}

inline Code lock(uint32_t blocks, uint32_t threads, const std::function<void(Program&)>& leave,
                 Scope scope = Scope::Device) {
  Program p;
  return p.kernel(blocks, threads, [&] {
    p.while_loop([&] {
      return p.is(p.compare_exchange(p.x, i32(0), i32(1), {.order = Order::Acquire, .scope = scope}).succeeded, 0);
    });
    p.store(p.y, i32(1));
    leave(p);
  });
}

inline void release(Program& p) { p.store(p.x, i32(0), kRelease); }

}  // namespace gpubmc::test
