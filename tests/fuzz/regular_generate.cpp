#include <random>
#include <set>
#include <utility>

#include "core/ir/builder.hpp"
#include "tests/fuzz/regular.hpp"

namespace gpubmc::fuzz {
namespace {

using Pointer = Builder::Pointer;
using Operands = Builder::Operands;

constexpr uint32_t kNearWrap = INT32_MAX - 40;
constexpr uint64_t kCountersEvery = 12;  // of the seeds, for each of the two kinds

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  Regular run() {
    b_.code().warp_size = pick({2, 4});
    slips_ = pick({0, 0, 3, 8, 15});
    block_ = {pick({1, 2, 3, 4, 4}), pick({1, 1, 2})};
    grid_ = {pick({1, 2, 2, 3}), pick({1, 1, 2})};
    base_ = chance(15) ? kNearWrap + below(40) : 0;
    if (base_ != 0) features_.insert("indices near 2^31");
    tile_ = b_.shared_slot("tile", 4 * (3 * threads() - (slip() ? 1 : 0)));
    const Operand kernel =
        b_.function("kernel", {32, 32, 32, 32, 32, 32}, [&](const Operands& given) { write_kernel(given); });
    const Operand host = b_.function("host", [&] { write_host(kernel); });
    return {b_.build(host), chance(30), {features_.begin(), features_.end()}};
  }

 private:
  uint32_t below(uint32_t count) { return random_() % count; }
  bool chance(uint32_t percent) { return below(100) < percent; }
  bool slip() { return chance(slips_); }
  uint32_t pick(std::initializer_list<uint32_t> choices) { return choices.begin()[below(choices.size())]; }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  uint32_t threads() const { return block_[0] * block_[1]; }
  Operand op(Op which, Operand a, Operand b) { return b_.compute(which, a, b); }
  Operand op(Op which, Operand a, uint32_t b) { return b_.compute(which, a, i32(b)); }
  Operand index_of(Operand row, Operand width, Operand column) { return op(Op::Add, op(Op::Mul, row, width), column); }

  Operand expression(unsigned depth, bool is_uniform) {
    if (depth == 0 || chance(20))
      return chance(25) ? i32(pick({0, 1, 2, 3, 5, 8, UINT32_MAX, kNearWrap}))
                        : one_of(is_uniform || chance(30) ? uniform_ : varying_);
    const Operand a = expression(depth - 1, is_uniform);
    switch (below(8)) {
      case 0: {
        const Operand narrow = b_.resize(a, pick({1, 8, 16}));
        return b_.resize(narrow, 32, chance(50));
      }
      case 1: {
        const Operand holds = condition(depth - 1, is_uniform);
        return b_.select(holds, a, expression(depth - 1, is_uniform));
      }
      case 2:
      case 3: {
        const Op which = one_of<Op>(
            {Op::UDiv, Op::SDiv, Op::URem, Op::SRem, Op::Shl, Op::LShr, Op::AShr, Op::And, Op::Or, Op::Xor, Op::Mul});
        return op(which, a, pick({1, 2, 3, 4, 6, 7, 31, UINT32_MAX - 3}));
      }
      default: {
        const Op which = one_of<Op>({Op::Add, Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor,
                                     Op::UDiv, Op::SRem, Op::Shl});
        return op(which, a, expression(depth - 1, is_uniform));
      }
    }
  }

  Operand condition(unsigned depth, bool is_uniform) {
    const Op which = one_of<Op>({Op::Eq, Op::Ne, Op::Ne, Op::Slt, Op::Sle, Op::Ult, Op::Ule});
    const Operand left = expression(depth, is_uniform);
    return op(which, left, chance(60) ? i32(below(6)) : expression(depth, is_uniform));
  }

  Pointer element(Pointer array, Operand index) {
    return b_.advance(array, b_.compute(Op::Mul, b_.resize(index, 64, true), i64(4)));
  }
  Operand slipped(Operand index) {
    if (!slip()) return index;
    if (chance(30)) return expression(2, false);
    const Op which = one_of<Op>({Op::Add, Op::Sub, Op::Xor, Op::UDiv, Op::URem});
    return op(which, index, chance(50) ? i32(1 + below(3)) : one_of(uniform_));
  }

  void touch(Pointer at, bool writes) {
    const unsigned width = slip() ? pick({8, 16, 64}) : 32;
    AccessMode mode{.alignment = static_cast<uint16_t>(slip() ? 8 : 4)};
    mode.allows_equal = writes && allows_equal_;
    mode.is_non_coherent = !writes && slip();
    if (writes) return b_.store(at, b_.resize(expression(1, chance(50)), width), mode);
    const Operand value = b_.resize(b_.load(at, width, mode), 32);
    if (chance(15)) varying_.push_back(op(Op::And, value, 3));
  }

  // Each thread has its own elements of `out`, one for each round, and may read any of `in`.
  void global_access() {
    const Operand round = rounds_.empty() || chance(30) ? i32(0) : op(Op::URem, one_of(rounds_), 3);
    const Operand row = index_of(round, i32(uint64_t{block_[1]} * grid_[1]), row_);
    const Operand own = slipped(op(Op::Add, index_of(row, pitch_, column_), base_));
    const bool writes = chance(65);
    const Pointer array = writes || chance(30) ? out_ : in_;
    if (slip()) return touch(element(array, own), writes);
    features_.insert("guards at the edges");
    b_.if_then(op(slip() ? Op::Sle : Op::Slt, column_, size_),
               [&] { scoped([&] { touch(element(array, own), writes); }); });
  }

  void gather() {
    const Operand index = b_.load(element(table_, slipped(op(Op::URem, rank_, 4))), 32);
    if (chance(50)) return touch(element(in_, op(Op::Add, index, base_)), false);
    b_.update(Update::Add, element(counts_, index), i32(1),
              {.order = Order::Relaxed, .scope = slip() ? Scope::Block : Scope::Device, .alignment = 4});
  }

  void barrier(bool is_of_warp) {
    if (slip()) {
      if (chance(50)) b_.if_then(condition(1, chance(70)), [&] { b_.block_barrier(); });
      return;
    }
    if (!rounds_.empty()) features_.insert("barriers in loops");
    const Spaces spaces = slip() ? Spaces::Global : Spaces::All;
    is_of_warp ? b_.warp_barrier(i64(slip() ? below(16) : 15), spaces) : b_.block_barrier(spaces);
  }

  // With two or three stages, one barrier is enough.
  void pass_round() {
    const bool is_of_warp = chance(25);
    const bool is_staged = stage_.has_value() && chance(70);
    const Pointer tile = element(b_.shared(tile_), op(Op::Mul, is_staged ? *stage_ : i32(0), threads()));
    if (!is_staged || chance(30)) barrier(false);
    touch(element(tile, slipped(rank_)), true);
    barrier(is_of_warp && !slip());
    const Operand other = is_of_warp || chance(30) ? op(Op::Xor, rank_, 1)
                                                   : op(Op::URem, op(Op::Add, rank_, one_of(uniform_)), threads());
    touch(element(tile, slipped(other)), false);
    if (!is_staged) barrier(false);
  }

  // One thread decides for the block.
  void broadcast() {
    const Pointer flag = b_.shared(tile_);
    barrier(false);
    b_.if_then(op(Op::Eq, rank_, 0), [&] { b_.store(flag, expression(1, false)); });
    barrier(false);
    uniform_.push_back(op(Op::And, b_.load(slip() ? element(flag, rank_) : flag, 32), 1));
    barrier(false);
  }

  template <class Body>
  void scoped(const Body& body) {
    const auto kept = std::tuple(uniform_, varying_, rounds_, stage_, is_uniform_);
    body();
    std::tie(uniform_, varying_, rounds_, stage_, is_uniform_) = kept;
  }

  void loop(unsigned depth) {
    const bool is_uniform = chance(65);
    const uint32_t step = pick({1, 1, 2, 3});
    const uint32_t shape = below(7);
    const uint32_t shift = chance(10) ? kNearWrap + 30 : 0;
    const Operand first = op(Op::Add, is_uniform ? i32(below(2)) : one_of<Operand>({rank_, column_}), shift);
    const Operand limit = op(Op::Add, chance(50) ? i32(2 + below(7)) : op(Op::And, one_of(uniform_), 7), shift);
    const Operand counter = b_.variable(shape == 0 || shape == 1 ? limit : first);
    const uint32_t stages = pick({2, 2, 3});
    const Operand stage = b_.variable(i32(0));
    const Operand carried = b_.variable(expression(0, is_uniform));
    const Pointer cell = b_.allocate(i64(4), Storage::Stack, true);
    const auto goes_on = [&] {
      if (shape == 0) return op(Op::Slt, first, counter);
      if (shape == 1) return op(Op::Ne, op(Op::And, counter, 15), 0);
      return op(shape == 2 ? Op::Sle : chance(80) ? Op::Slt : Op::Ult, counter, limit);
    };
    const CodeBlockId header = b_.new_block();
    const CodeBlockId body = b_.new_block();
    const CodeBlockId after = b_.new_block();
    b_.jump(header);
    b_.continue_in(header);
    shape == 3 ? b_.jump(body) : b_.branch(goes_on(), body, after);
    b_.continue_in(body);
    scoped([&] {
      is_uniform_ &= is_uniform;
      stage_ = stage;
      rounds_.push_back(counter);
      for (const Operand value : {counter, carried, stage, b_.load(cell, 32)})
        (is_uniform ? uniform_ : varying_).push_back(value);
      statements(depth - 1);
      if (chance(15)) {
        const CodeBlockId rest = b_.new_block();
        b_.branch(condition(1, is_uniform && !slip()), after, rest);
        b_.continue_in(rest);
      }
      b_.assign(carried,
                chance(60) ? op(Op::Add, carried, expression(0, is_uniform && !slip())) : expression(2, is_uniform));
      if (chance(30)) b_.store(cell, op(Op::Add, b_.load(cell, 32), expression(0, is_uniform)));
    });
    b_.assign(stage, stages == 2 ? op(Op::Xor, stage, 1) : op(Op::URem, op(Op::Add, stage, 1), 3));
    b_.assign(counter, shape == 0   ? op(Op::Sub, counter, step)
                       : shape == 1 ? op(Op::LShr, op(Op::And, counter, 15), 1)
                                    : op(Op::Add, counter, step));
    shape == 3 ? b_.branch(goes_on(), header, after) : b_.jump(header);
    b_.continue_in(after);
    for (const Operand value : {counter, carried, b_.load(cell, 32)})
      (is_uniform ? uniform_ : varying_).push_back(value);
  }

  void statement(unsigned depth) {
    const uint32_t kind = below(20);
    const bool may_meet = is_uniform_ || slip();
    if (kind < 5 && depth > 0) return loop(depth);
    if (kind < 7 && depth > 0) {
      const bool is_uniform = chance(50);
      const auto side = [&] {
        scoped([&] {
          is_uniform_ &= is_uniform;
          statements(depth - 1);
          if (chance(is_uniform ? 10 : slips_)) b_.return_values();
        });
      };
      return b_.if_then(condition(1, is_uniform), side, chance(30) ? Builder::Body(side) : nullptr);
    }
    if (kind < 11 && may_meet) return pass_round();
    if (kind == 11 && may_meet) return broadcast();
    if (kind == 12 && may_meet) {
      const Operand offered = expression(1, false);
      const Operand lane = chance(50) ? i32(below(2)) : op(Op::And, expression(1, false), 3);
      return varying_.push_back(
          b_.exchange(Participants::Warp, i64(15), chance(75) ? Exchange::Shuffle : Exchange::Ballot, offered, lane));
    }
    if (kind == 13) return gather();
    if (kind == 14 || kind == 15) {
      const Operand value = expression(3, false);
      return b_.assert_that(
          op(one_of<Op>({Op::Ne, Op::Ne, Op::Slt}), value, pick({4, 6, 7, 9, 12, 40, UINT32_MAX - 1})));
    }
    global_access();
  }

  void statements(unsigned depth) {
    for (uint32_t count = 1 + below(depth + 2); count > 0; --count) statement(depth);
  }

  void write_kernel(const Operands& given) {
    in_ = {given[0]};
    out_ = {given[1]};
    table_ = {given[2]};
    size_ = given[3];
    pitch_ = given[4];
    counts_ = b_.global("counts", 16);
    allows_equal_ = chance(10);
    const auto at = [&](Position which, unsigned axis) { return b_.position(which, axis); };
    rank_ = index_of(at(Position::ThreadIndex, 1), i32(block_[0]), at(Position::ThreadIndex, 0));
    column_ = index_of(at(Position::BlockIndex, 0), i32(block_[0]), at(Position::ThreadIndex, 0));
    row_ = index_of(at(Position::BlockIndex, 1), i32(block_[1]), at(Position::ThreadIndex, 1));
    uniform_ = {size_, pitch_, given[5], at(Position::BlockIndex, 0), at(Position::GridSize, 0)};
    varying_ = {rank_, column_, row_};
    if (chance(10)) b_.if_then(op(Op::Sle, size_, column_), [&] { b_.return_values(); });
    statements(2);
  }

  Operand ranged(uint32_t low, uint32_t high) {
    if (low >= high || chance(60)) return i32(low + below(high - low + 1));
    features_.insert("ranged sizes");
    return b_.unknown(i32(low), i32(high - low));
  }

  void write_host(Operand kernel) {
    const uint32_t columns = block_[0] * grid_[0];
    const uint32_t widest = columns - below(2) * below(columns);
    const Operand size = ranged(below(widest + 1), widest);
    const Operand pitch = ranged(widest - (slip() ? 1 : 0), widest + 2);
    const Operand blocks = chance(20) ? ranged(1, grid_[0]) : i32(grid_[0]);
    const uint64_t bytes = 4 * (uint64_t{base_} + uint64_t{3} * block_[1] * grid_[1] * (widest + 2) - (slip() ? 3 : 0));
    const bool is_bounded = chance(70);
    const auto buffer = [&](const char* name) {
      return is_bounded ? b_.allocate(i64(bytes), Storage::Heap) : b_.unknown_global(name, std::nullopt);
    };
    const Operand in = b_.variable(buffer("first").object);
    const Operand out = b_.variable(buffer("second").object);
    Pointer table = b_.allocate(i64(16), Storage::Heap);
    b_.repeat(i32(slip() ? 3 : 4), [&](Operand at) {
      b_.store(element(table, at), op(Op::URem, op(Op::Add, at, below(3)), slip() ? 5 : 3));
    });
    if (chance(40)) {
      const Pointer source = std::exchange(table, b_.allocate(i64(16), Storage::Heap));
      b_.repeat(i32(4), [&](Operand at) { b_.store(element(table, at), b_.load(element(source, at), 32)); });
    }
    // As a stream does it.
    const Operand enqueue = b_.function("enqueue", {64, 32, 32, 32, 32, 32, 32, 32}, [&](const Operands& given) {
      b_.if_then(b_.compute(Op::Ne, given[0], i64(0)), [&] { b_.join(given[0]); });
      Operands operands{kernel, given[1], i32(grid_[1]), i32(1), i32(block_[0]), i32(block_[1]), i32(1),
                        i32(0), i32(0),   i32(0),        i32(1), i32(1),         i32(1),         i32(0)};
      operands.insert(operands.end(), given.begin() + 2, given.end());
      b_.join(b_.emit(Op::Launch, std::move(operands), {64}).results[0]);
    });
    const Operand last = b_.variable(i64(0));
    const auto wait = [&] {
      if (!slip()) b_.if_then(b_.compute(Op::Ne, last, i64(0)), [&] { b_.join(last); });
    };
    const auto look = [&] { b_.store(element({chance(50) ? in : out}, i32(base_)), i32(1)); };
    const uint32_t launches = chance(70) ? 1 : 2 + below(6);
    if (launches > 1) features_.insert("loops of launches");
    b_.repeat(i32(launches), [&](Operand round) {
      const Operand before = slip() ? b_.select(op(Op::Eq, round, below(7)), i64(0), last) : last;
      b_.assign(last,
                b_.spawn(enqueue, {before, blocks, in, slip() ? b_.select(op(Op::Eq, round, below(7)), in, out) : out,
                                   table.object, size, pitch, round}));
      if (chance(30)) {
        wait();
        if (chance(50)) b_.assign(last, i64(0));
        look();
      } else if (slip()) {
        b_.if_then(op(Op::Eq, round, below(7)), look);
      }
      if (chance(50)) {
        const Operand kept = b_.variable(in);
        b_.assign(in, out);
        b_.assign(out, kept);
      }
    });
    wait();
    look();
    b_.free(table);
  }

  std::mt19937_64 random_;
  Builder b_;
  std::set<std::string> features_;
  uint32_t slips_ = 0;  // in a hundred choices
  std::array<uint32_t, 2> block_{};
  std::array<uint32_t, 2> grid_{};
  uint32_t base_ = 0;  // of the indices of global arrays
  uint32_t tile_ = 0;
  bool allows_equal_ = false;
  Pointer in_, out_, table_, counts_;
  Operand size_, pitch_, rank_, column_, row_;
  // What is in scope, and whether all threads of the block get here.
  Operands uniform_, varying_, rounds_;
  std::optional<Operand> stage_;
  bool is_uniform_ = true;
};

}  // namespace

Regular generate_regular(uint64_t seed) {
  switch (mix(seed, 0) % kCountersEvery) {
    case 0: return generate_reservations(seed);
    case 1: return generate_tickets(seed);
    default: return Generator(seed).run();
  }
}

}  // namespace gpubmc::fuzz
