// Short ways to write a program and run DPOR on it.
#pragma once

#include "core/ir/builder.hpp"
#include "solver/dpor/dpor.hpp"

namespace gpubmc::test {

inline constexpr AccessMode kRelaxed{Order::Relaxed};
inline constexpr AccessMode kAcquire{Order::Acquire};
inline constexpr AccessMode kRelease{Order::Release};
inline constexpr AccessMode kSeqCst{Order::SeqCst};

struct Run {
  Result result;
  Stats stats;

  uint64_t executions() const { return stats.counts.at("executions"); }
  std::string answer() const {
    std::string kinds;
    for (const Finding& finding : result.findings)
      kinds += (kinds.empty() ? "" : " ") + std::string(name(finding.kind));
    return kinds.empty() ? std::string(name(result.verdict)) : kinds;
  }
};

inline Run explore(const Code& code, const Options& options = {}, const dpor::Tuning& tuning = {}) {
  const Budget unlimited;
  Context context{options, unlimited};
  Result result = dpor::check(code, context, tuning);
  return {std::move(result), context.stats};
}

inline Options only(FindingKind kind) {
  Options options{.kinds = {}};
  options.kinds.add(kind);
  return options;
}

struct Program : Builder {
  Pointer x = global("x", 8);
  Pointer y = global("y", 8);

  Operand is(Operand value, uint64_t constant) {
    return compute(Op::Eq, value, Operand::constant(constant, value.width));
  }
  Operand is_not(Operand value, uint64_t constant) { return is(is(value, constant), 0); }
  Operand rank() { return position(Position::ThreadIndex); }
  Pointer element(Pointer array, Operand at) { return advance(array, compute(Op::Mul, at, i32(4))); }

  Code kernel(uint32_t blocks, uint32_t threads, const Body& body) {
    const Operand launched = function("kernel", body);
    return build(function("main", [&] { join(launch(launched, blocks, threads)); }));
  }
  // Host threads, each in a block of its own.
  Code threads(const std::vector<Body>& bodies) {
    return build(function("main", [&] {
      for (size_t at = 0; at < bodies.size(); ++at) {
        spawn(function("thread", [&] {
          set_block(i32(at));
          bodies[at]();
        }));
      }
    }));
  }
};

}  // namespace gpubmc::test
