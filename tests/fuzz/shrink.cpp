#include "tests/fuzz/shrink.hpp"

#include <utility>

namespace gpubmc::fuzz {
namespace {

using Kind = Statement::Kind;

class Shrinker {
 public:
  Shrinker(Program program, const std::function<bool(const Program&)>& fails)
      : program_(std::move(program)), fails_(fails) {}

  Program run() {
    do {
      changed_ = false;
      for (Statements* list : {&program_.body, &program_.before, &program_.during, &program_.after}) simplify(*list);
      attempt(program_.launches, 1U);
      if (program_.blocks > 1) attempt(program_.blocks, program_.blocks - 1);
      if (program_.threads > 1) attempt(program_.threads, program_.threads - 1);
      attempt(program_.warp_size, 32U);
      attempt(program_.blocks_per_device, kMaxThreads);
      attempt(program_.model, Model::ScopedRc11);
      attempt(program_.allow_early_exit, false);
      attempt(program_.records, false);
      attempt(program_.has_input, false);
      attempt(program_.spacing, kCellBytes);
      attempt(program_.is_unbounded, false);
    } while (changed_);
    return program_;
  }

 private:
  template <class T>
  bool replace(T& part, T simpler) {
    std::swap(part, simpler);
    const bool kept = fails_(program_);
    if (!kept) std::swap(part, simpler);
    changed_ = changed_ || kept;
    return kept;
  }

  template <class T>
  void attempt(T& part, T simpler) {
    if (part != simpler) replace(part, simpler);
  }

  bool splice(Statements& list, size_t at, const Statements& instead) {
    Statements shorter = list;
    const auto gap = shorter.erase(shorter.begin() + static_cast<ptrdiff_t>(at));
    shorter.insert(gap, instead.begin(), instead.end());
    return replace(list, shorter);
  }

  void simplify(Statement& s) {
    simplify(s.body);
    simplify(s.otherwise);
    if (s.kind > Kind::Barrier) return;
    if (s.address.cell.base != Expression::Base::Zero) attempt(s.address.cell, {});
    if (s.value.base != Expression::Base::Zero) attempt(s.value, {.plus = 1});
    if (s.kind != Kind::Fence && is_atomic(s.mode.order)) attempt(s.mode.order, Order::Relaxed);
    attempt(s.mode.failure_order, Order::Relaxed);
    attempt(s.mode.scope, Scope::System);
    attempt(s.mode.spaces, Spaces::All);
    attempt(s.mode.weak, false);
    attempt(s.mode.is_reduction, false);
    attempt(s.address.wanders, false);
    attempt(s.address.byte, 0U);
    if (s.address.byte == 0) attempt(s.address.size, 4U);
  }

  void simplify(Statements& list) {
    for (size_t at = 0; at < list.size();) {
      const Statement s = list[at];
      if (splice(list, at, {}) || (!s.body.empty() && splice(list, at, s.body))) continue;
      if (!s.otherwise.empty() && splice(list, at, s.otherwise)) continue;
      simplify(list[at++]);
    }
  }

  Program program_;
  const std::function<bool(const Program&)>& fails_;
  bool changed_ = false;
};

}  // namespace

Program shrink(Program program, const std::function<bool(const Program&)>& fails) {
  return Shrinker(std::move(program), fails).run();
}

Script shrink(Script script, const std::function<bool(const Script&)>& fails) {
  for (bool has_shrunk = true; std::exchange(has_shrunk, false);) {
    const auto attempt = [&](const std::function<void(Script&)>& change) {
      Script smaller = script;
      change(smaller);
      if (print(smaller) == print(script) || !fails(smaller)) return false;
      script = std::move(smaller);
      return has_shrunk = true;
    };
    attempt([](Script& s) { s.leaves_cluster = false; });
    attempt([](Script& s) { s.is_strict = false; });
    for (size_t at = script.commands.size(); at-- > 0;) {
      if (attempt([&](Script& s) { s.commands.erase(s.commands.begin() + static_cast<ptrdiff_t>(at)); })) continue;
      attempt([&](Script& s) { s.commands[at].condition = Command::Condition::Always; });
      attempt([&](Script& s) { s.commands[at].is_wide = false; });
      for (unsigned thread = 0; thread < script.thread_count(); ++thread)
        attempt([&](Script& s) { s.commands[at].threads &= ~(1U << thread); });
    }
  }
  return script;
}

}  // namespace gpubmc::fuzz
