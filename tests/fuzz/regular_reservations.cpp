// Kernels whose threads, warps or blocks draw places from a counter. They are tiny, since SMT tries every order.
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
    b_.code().warp_size = threads_;
    slips_ = pick({0, 0, 8, 20});
    blocks_ = pick({1, 2, 2});
    start_ = slip() ? pick({253, 255}) : pick({0, 0, 1});
    counter_ = b_.global("counter", 4, {static_cast<uint8_t>(start_)});
    items_ = b_.unknown_global("items", 4 * blocks_ * threads_);
    places_ = b_.global("places", 4);
    const Operand kernel = b_.function("kernel", [&] { write_kernel(); });
    const uint32_t launches = blocks_ == 1 && chance(25) ? 2 : 1;
    b_.code().objects[places_.object.bits].size = 4 * (start_ + launches * most_ - (slip() ? 1 : 0));
    const Operand host = b_.function("host", [&] {
      for (uint32_t count = 0; count < launches; ++count) b_.join(b_.launch(kernel, blocks_, threads_));
      if (chance(20)) b_.assert_that(op(Op::Ne, b_.load(counter_, 32), start_ + below(2 * most_)));
    });
    return {b_.build(host), false, {"reservations"}};
  }

 private:
  uint32_t below(uint32_t count) { return random_() % count; }
  bool chance(uint32_t percent) { return below(100) < percent; }
  bool slip() { return chance(slips_); }
  uint32_t pick(std::initializer_list<uint32_t> choices) { return choices.begin()[below(choices.size())]; }
  Operand op(Op which, Operand a, Operand b) { return b_.compute(which, a, b); }
  Operand op(Op which, Operand a, uint32_t b) { return b_.compute(which, a, i32(b)); }
  Operand count_of(Operand bits) { return b_.emit(Op::Popcount, {bits}, {32}).results[0]; }
  Pointer element(Pointer array, Operand index) {
    return b_.advance(array, op(Op::Mul, b_.resize(index, 64, true), i64(4)));
  }
  void fill(Operand place) { b_.store(element(places_, slip() ? op(Op::Add, place, rank_) : place), rank_); }

  Operand draw(Operand amount) {
    const unsigned width = start_ > 1 && chance(70) ? 8 : 32;
    const AccessMode mode{.order = Order::Relaxed, .scope = slip() ? Scope::Block : Scope::Device, .alignment = 4};
    if (slip()) amount = op(Op::Sub, amount, pick({1, 2}));
    const Operand first = b_.update(slip() ? Update::Or : Update::Add, counter_, b_.resize(amount, width), mode);
    if (slip()) b_.update(chance(50) ? Update::Exchange : Update::Add, counter_, i32(pick({0, 1, UINT32_MAX})), mode);
    return b_.resize(first, 32);
  }

  void each_thread(Operand item) {
    const uint32_t shape = below(3);
    const Operand amount = shape == 0 ? i32(2) : shape == 1 ? op(Op::Add, rank_, 1) : op(Op::URem, item, 3);
    most_ = blocks_ * threads_ * 2;
    b_.if_then(chance(50) ? op(Op::Ne, op(Op::And, item, 4), 0) : i1(true), [&] {
      const Operand first = draw(amount);
      b_.repeat(slip() ? i32(2) : amount, [&](Operand at) { fill(op(Op::Add, first, at)); });
    });
  }

  void each_warp(Operand item) {
    most_ = blocks_ * threads_;
    const Operand keeps = op(Op::Ne, op(Op::And, item, 1), 0);
    const Operand votes = b_.exchange(Participants::Warp, i64(3), Exchange::Ballot, b_.resize(keeps, 32));
    const uint32_t leader = below(threads_);
    const Operand first = b_.variable(i32(0));
    b_.if_then(op(Op::Eq, rank_, leader),
               [&] { b_.assign(first, draw(count_of(slip() ? op(Op::LShr, votes, 1) : votes))); });
    const Operand start =
        b_.exchange(Participants::Warp, i64(3), Exchange::Shuffle, first, i32(slip() ? 1 - leader : leader));
    const Operand lower = op(Op::Sub, op(Op::Shl, i32(slip() ? 2 : 1), rank_), 1);
    b_.if_then(slip() ? i1(true) : keeps, [&] { fill(op(Op::Add, start, count_of(op(Op::And, votes, lower)))); });
  }

  void each_block() {
    const uint32_t jobs = start_ + 1 + below(2);
    most_ = jobs * threads_;
    const Pointer news = b_.shared(b_.shared_slot("news", 4));
    const auto meet = [&] {
      if (!slip()) b_.block_barrier();
    };
    const Operand job = b_.variable(i32(0));
    const auto has_job = [&] {
      b_.if_then(op(Op::Eq, rank_, below(threads_)), [&] { b_.store(news, draw(i32(1))); });
      meet();
      b_.assign(job, b_.load(news, 32));
      return op(slip() ? Op::Ule : Op::Ult, job, jobs);
    };
    const auto work = [&] {
      fill(op(Op::Add, op(Op::Mul, job, threads_), rank_));
      meet();
    };
    chance(70) ? b_.while_loop(has_job, work) : b_.if_then(has_job(), work);
  }

  void write_kernel() {
    rank_ = b_.position(Position::ThreadIndex);
    const Operand self = op(Op::Add, op(Op::Mul, b_.position(Position::BlockIndex), threads_), rank_);
    const uint32_t shape = below(3);
    if (shape == 0) return each_block();
    const Operand item = b_.load(element(items_, self), 32);
    shape == 1 ? each_thread(item) : each_warp(item);
  }

  std::mt19937_64 random_;
  Builder b_;
  uint32_t slips_ = 0;  // in a hundred choices
  uint32_t blocks_ = 0;
  uint32_t threads_ = 2;
  uint32_t start_ = 0;  // of the counter
  uint32_t most_ = 0;   // places that one launch can fill
  Pointer counter_, items_, places_;
  Operand rank_;
};

}  // namespace

Regular generate_reservations(uint64_t seed) { return Generator(seed).run(); }

}  // namespace gpubmc::fuzz
