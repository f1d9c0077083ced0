// Kernels in which the block, or the thread, that draws the last ticket goes on with what the others have left.
#include <random>

#include "core/ir/builder.hpp"
#include "tests/fuzz/regular.hpp"

namespace gpubmc::fuzz {
namespace {

using Pointer = Builder::Pointer;

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  Regular run() {
    b_.code().warp_size = pick({1, 2});
    slips_ = pick({0, 4, 8, 15});
    each_thread_draws_ = chance(20);
    blocks_ = each_thread_draws_ ? 2 : pick({2, 2, 3});
    leader_ = below(kThreads);
    start_ = pick({0, 0, 3});
    counter_ = b_.global("counter", 4, {static_cast<uint8_t>(start_)});
    parts_ = b_.global("parts", uint64_t{4} * blocks_ * kThreads);
    setting_ = b_.global("setting", 4);
    const Operand kernel = b_.function("kernel", [&] { write_kernel(); });
    const Operand host = b_.function("host", [&] { b_.join(b_.launch(kernel, blocks_, kThreads)); });
    return {b_.build(host), chance(20), {"tickets"}};
  }

 private:
  static constexpr uint32_t kThreads = 2;

  uint32_t below(uint32_t count) { return random_() % count; }
  bool chance(uint32_t percent) { return below(100) < percent; }
  bool slip() { return chance(slips_); }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  Operand op(Op which, Operand a, uint32_t b) { return b_.compute(which, a, i32(b)); }
  Pointer part(Operand index) { return b_.advance(parts_, op(Op::Mul, index, 4)); }
  Scope scope() { return slip() ? Scope::Block : pick({Scope::Device, Scope::System}); }
  Spaces spaces() { return slip() ? Spaces::Shared : Spaces::All; }
  Order order(Order needed) {
    return slip() ? pick({Order::Acquire, Order::Release}) : pick({needed, Order::AcqRel, Order::SeqCst});
  }
  void as_leader(const Builder::Body& body) {
    b_.if_then(each_thread_draws_ ? i1(true) : op(Op::Eq, rank_, slip() ? 1 - leader_ : leader_), body);
  }

  void meet() {
    if (each_thread_draws_ || slip()) return;
    slip() ? b_.warp_barrier(i64(3)) : b_.block_barrier(spaces());
  }

  void fence(Order needed) {
    const Order chosen = order(needed);
    const Scope reach = scope();
    const Spaces named = spaces();
    b_.if_then(slip() ? op(Op::Ne, block_, below(blocks_)) : i1(true), [&] { b_.fence(chosen, reach, named); });
  }

  void leave_part() {
    b_.store(part(self_), rank_);
    if (chance(30)) b_.load(setting_, 32, {.is_non_coherent = chance(50)});
  }

  Operand draw_and_test() {
    const bool fences_before = chance(50);
    const bool fences_after = chance(50);
    const uint32_t amount = pick({1, 1, 2});
    const uint32_t last = start_ + amount * (blocks_ * (each_thread_draws_ ? kThreads : 1) - 1);
    if (fences_before) fence(Order::Release);
    if (slip()) leave_part();
    const Order own = fences_before && fences_after ? Order::Relaxed
                      : fences_before               ? order(Order::Acquire)
                                                    : order(fences_after ? Order::Release : Order::AcqRel);
    const AccessMode mode{.order = own, .scope = scope(), .alignment = 4};
    const Operand ticket = amount == 1 && chance(40)
                               ? b_.update(Update::Inc, counter_, i32(slip() ? last - 1 : last + below(2)), mode)
                               : b_.update(Update::Add, counter_, slip() ? block_ : i32(amount), mode);
    if (slip()) b_.update(Update::Add, counter_, i32(below(2)), {.order = Order::Relaxed, .scope = scope()});
    const Operand is_last = op(Op::Ule, b_.compute(Op::Sub, i32(slip() ? last - amount : last), ticket), 0);
    if (slip()) b_.if_then(is_last, [&] { b_.load(part(i32(0)), 32); });
    if (fences_after) b_.if_then(chance(50) ? is_last : i1(true), [&] { fence(Order::Acquire); });
    if (chance(40)) b_.if_then(slip() ? op(Op::Eq, ticket, start_) : is_last, [&] { reset(); });
    return is_last;
  }

  void reset() {
    const Operand value = i32(pick({0U, start_, start_ + blocks_ - 1}));
    const AccessMode mode{.order = chance(30) ? Order::Plain : Order::Relaxed, .scope = scope(), .alignment = 4};
    is_atomic(mode.order) && chance(50) ? void(b_.update(Update::Exchange, counter_, value, mode))
                                        : b_.store(counter_, value, mode);
  }

  // Gives how a thread learns whether its block is the last.
  std::function<Operand()> spread(Operand own) {
    if (each_thread_draws_) return [own] { return own; };
    if (chance(30)) {
      const Operand votes = b_.exchange(Participants::Block, i64(0), Exchange::Count, b_.resize(own, 32), i32(0),
                                        slip() ? Spaces::None : Spaces::All);
      return [this, votes] { return op(Op::Ne, votes, 0); };
    }
    news_ = b_.shared(b_.shared_slot("news", 4));
    as_leader([&] { b_.store(*news_, b_.resize(own, 32)); });
    meet();
    return [this] { return op(Op::Ne, b_.load(*news_, 32), 0); };
  }

  void write_kernel() {
    rank_ = b_.position(Position::ThreadIndex);
    block_ = b_.position(Position::BlockIndex);
    self_ = b_.compute(Op::Add, op(Op::Mul, block_, kThreads), rank_);
    if (slip()) b_.if_then(op(Op::Eq, self_, below(blocks_ * kThreads)), [&] { b_.return_values(); });
    leave_part();
    if (slip()) fence(Order::Release);
    meet();
    const Operand own = b_.variable(i1(false));
    as_leader([&] { b_.assign(own, draw_and_test()); });
    const std::function<Operand()> is_last = spread(own);
    if (slip()) fence(Order::Acquire);
    if (slip()) leave_part();
    const bool rewrites_news = news_ && slip();
    b_.repeat(i32(blocks_), [&](Operand block) {
      b_.if_then(is_last(), [&] {
        const Pointer at = part(b_.compute(Op::Add, op(Op::Mul, block, kThreads), rank_));
        chance(30) ? b_.store(at, block) : void(b_.load(at, 32, {.is_non_coherent = slip()}));
      });
      if (!rewrites_news) return;
      meet();
      as_leader([&] { b_.store(*news_, i32(1)); });
      meet();
    });
    if (chance(30)) {
      const Operand writes = is_last();
      meet();
      as_leader([&] { b_.if_then(writes, [&] { b_.store(setting_, i32(1)); }); });
    }
  }

  std::mt19937_64 random_;
  Builder b_;
  uint32_t slips_ = 0;  // in a hundred choices
  bool each_thread_draws_ = false;
  uint32_t blocks_ = 0;
  uint32_t leader_ = 0;
  uint32_t start_ = 0;  // of the counter
  Pointer counter_, parts_, setting_;
  std::optional<Pointer> news_;
  Operand rank_, block_, self_;
};

}  // namespace

Regular generate_tickets(uint64_t seed) { return Generator(seed).run(); }

}  // namespace gpubmc::fuzz
