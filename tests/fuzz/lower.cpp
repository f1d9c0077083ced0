// A fuzzer's program as Code, with no compiler in between.
#include <algorithm>
#include <utility>

#include "core/ir/builder.hpp"
#include "core/ir/collective_spins.hpp"
#include "tests/fuzz/program.hpp"

namespace gpubmc::fuzz {
namespace {

using Kind = Statement::Kind;
using Pointer = Builder::Pointer;

constexpr unsigned kInputCells = 2;

class Lowering {
 public:
  Lowering(const Program& program, Input input)
      : program_(program),
        input_(input),
        region_bytes_(uint64_t{kCells} * program.spacing),
        flags_(b_.global("flags", region_bytes_)),
        data_(program.has_input && input == Input::Unknown ? b_.unknown_global("data", region_bytes_)
                                                           : b_.global("data", region_bytes_)),
        out_(b_.global("out", uint64_t{kMaxThreads} * kCellBytes)),
        meeting_(b_.global("meeting", kMaxThreads)),
        published_(b_.global("published", 8)) {
    if (program.is_unbounded) b_.code().objects[data_.object.bits].size.reset();
    b_.code().warp_size = program.warp_size;
    if (!program.on_device) b_.code().host_device = 0;
    if (uses(program, Region::Shared)) b_.shared_slot("tile", region_bytes_);
  }

  Lowered run(const std::vector<uint64_t>* forbidden) {
    const std::vector<Observed> observed = observed_in(b_.code(), program_);
    const Operand worker = b_.function("worker", {32, kObjectWidth, 32}, [&](auto& in) { work(in[0], in[1], in[2]); });
    const Operand main = b_.function("main", [&] {
      const bool allocates = uses(program_, Region::Heap);
      begin(i32(0), i32(0), allocates ? b_.allocate(i64(region_bytes_), Storage::Heap, true).object : i32(0));
      if (program_.has_input) prepare_input();
      emit(program_.before);
      start(worker);
      emit(program_.after);
      if (forbidden != nullptr) forbid(observed, *forbidden);
    });
    return {b_.build(main), observed};
  }

 private:
  struct Thread {
    Operand self, rank;
    Pointer heap, stack;
    std::array<Operand, kRegisters> registers;
    CodeBlockId after_loop = kNone<CodeBlockId>;
  };

  void prepare_input() {
    for (unsigned cell = input_ == Input::Drawn ? 0 : kInputCells; cell < kCells; ++cell) {
      b_.store(b_.advance(data_, i32(uint64_t{cell} * program_.spacing)),
               cell < kInputCells ? b_.unknown(i32(0), i32(1)) : i32(0));
    }
  }

  bool reassigns_heap() const { return has(program_, Kind::Allocate) || has(program_, Kind::Fetch); }

  void begin(Operand self, Operand rank, Operand heap) {
    thread_ = {self, rank, {reassigns_heap() ? b_.variable(heap) : heap}, {i32(0)}};
    if (uses(program_, Region::Stack)) thread_.stack = b_.allocate(i64(region_bytes_), Storage::Stack, true);
    for (Operand& reg : thread_.registers) reg = b_.variable(i32(0));
  }

  void work(Operand first, Operand heap, Operand argument) {
    const Operand size = i32(program_.threads);
    if (program_.on_device) {
      const Operand rank = b_.position(Position::ThreadIndex);
      const Operand before = b_.compute(Op::Add, first, b_.compute(Op::Mul, b_.position(Position::BlockIndex), size));
      begin(b_.compute(Op::Add, before, rank), rank, heap);
    } else {
      const Operand block = b_.compute(Op::UDiv, first, size);
      b_.set_block(block);
      b_.set_device(b_.compute(Op::UDiv, block, i32(program_.blocks_per_device)));
      begin(first, b_.compute(Op::URem, first, size), heap);
    }
    b_.assign(thread_.registers[2], argument);
    emit(program_.body);
    if (!program_.records) return;
    Operand word = i32(0);
    for (const Operand reg : thread_.registers) word = b_.compute(Op::Add, b_.compute(Op::Mul, word, i32(100)), reg);
    b_.store(b_.advance(out_, b_.compute(Op::Mul, thread_.self, i32(kCellBytes))), word);
  }

  void start(Operand worker) {
    std::vector<Operand> handles;
    const unsigned stride = program_.on_device ? program_.blocks * program_.threads : 1;
    for (unsigned first = 0; first < program_.thread_count(); first += stride) {
      const Builder::Operands arguments{i32(first), thread_.heap.object, thread_.registers[2]};
      if (program_.on_device && !program_.launches_overlap && first > 0) b_.join(handles.back());
      handles.push_back(program_.on_device ? b_.launch(worker, program_.blocks, program_.threads, arguments)
                                           : b_.spawn(worker, arguments));
    }
    emit(program_.during);
    for (const Operand handle : handles) b_.join(handle);
  }

  void forbid(const std::vector<Observed>& observed, const std::vector<uint64_t>& values) {
    Operand differs = i1(false);
    for (size_t at = 0; at < observed.size(); ++at) {
      const unsigned width = 8 * observed[at].size;
      const Operand value = b_.load({Operand::of(observed[at].object), i64(observed[at].offset)}, width);
      differs = b_.compute(Op::Or, differs, b_.compute(Op::Ne, value, Operand::constant(values[at], width)));
    }
    b_.assert_that(differs);
  }

  Operand value(const Expression& expression) {
    const std::array bases{i32(0), thread_.registers[expression.reg], thread_.self, thread_.rank};
    Operand sum = bases[static_cast<size_t>(expression.base)];
    if (expression.times != 1) sum = b_.compute(Op::Mul, sum, i32(expression.times));
    sum = b_.compute(Op::Add, sum, i32(expression.plus));
    return expression.modulus == 0 ? sum : b_.compute(Op::URem, sum, i32(expression.modulus));
  }

  // Constants stay constants, as the classification of spin loops expects of a compiler's output.
  Operand value(const Expression& expression, unsigned width) {
    const bool is_constant = expression.base == Expression::Base::Zero && expression.modulus == 0;
    return is_constant ? Operand::constant(expression.plus, width) : b_.resize(value(expression), width);
  }

  Operand holds(const Condition& condition) {
    const Operand left = value(condition.left);
    const Operand right = value(condition.right, 32);
    if (condition.test == Test::NotLess) return b_.compute(Op::Ule, right, left);
    return b_.compute(std::array{Op::Eq, Op::Ne, Op::Ult}[static_cast<size_t>(condition.test)], left, right);
  }

  Pointer pointer(const Address& address) {
    const std::array bases{flags_, data_, Pointer{}, thread_.heap, thread_.stack};
    Pointer base = address.region == Region::Shared ? b_.shared(0) : bases[static_cast<size_t>(address.region)];
    base.offset = i64(is_input(program_, address) ? 0 : address.byte);
    if (address.wanders) {
      base.object = b_.select(b_.compute(Op::Eq, thread_.registers[0], i32(0)), base.object, data_.object);
    }
    return b_.advance(base, b_.compute(Op::Mul, b_.resize(value(address.cell), 64), i64(program_.spacing)));
  }

  void set(const Statement& statement, Operand result) {
    result = b_.resize(result, 32);
    if (is_input(program_, statement.address)) result = b_.compute(Op::And, result, i32(1));
    b_.assign(thread_.registers[statement.reg], result);
  }

  void access(const Statement& s) {
    const unsigned width = 8 * s.address.size;
    const Pointer at = pointer(s.address);
    if (s.kind == Kind::Load) return set(s, b_.load(at, width, s.mode));
    const Operand operand = value(s.value, width);
    if (s.kind == Kind::Store) return b_.store(at, operand, s.mode);
    if (s.kind == Kind::Update) return set(s, b_.update(s.update, at, operand, s.mode));
    const auto result = b_.compare_exchange(at, value(s.condition.right, width), operand, s.mode);
    set(s, s.flag ? b_.compute(Op::Xor, result.succeeded, i1(true)) : result.old);
  }

  void barrier(const Statement& s) {
    if (program_.on_device) {
      b_.block_barrier(s.mode.spaces);
      if (!s.flag) return;
      const Pointer grid =
          b_.advance(meeting_, b_.compute(Op::UDiv, thread_.self, i32(uint64_t{program_.blocks} * program_.threads)));
      b_.if_then(b_.compute(Op::Eq, thread_.rank, i32(0)), [&] { b_.counted_barrier(grid, i64(program_.blocks)); });
      return b_.block_barrier(s.mode.spaces);
    }
    if (!s.flag) return b_.counted_barrier(meeting_, i64(program_.thread_count()));
    const Operand block = b_.compute(Op::UDiv, thread_.self, i32(program_.threads));
    b_.counted_barrier(b_.advance(meeting_, b_.compute(Op::Add, block, i32(1))), i64(program_.threads));
  }

  void compute(const Statement& s) {
    const Operand left = b_.resize(value(s.condition.left), 8 * s.address.size, true);
    const Operand result = b_.compute(s.op, left, b_.resize(value(s.value), left.width, true));
    set(s, b_.resize(result, 32, result.width > 1));
  }

  void spawn(const Statement& s) {
    const Thread parent = thread_;
    const Operand child = b_.function("child", {32, kObjectWidth}, [&](auto& in) {
      begin(in[0], i32(0), in[1]);
      emit(s.body);
    });
    thread_ = parent;
    const Operand handle = b_.spawn(child, {thread_.self, thread_.heap.object});
    emit(s.otherwise);
    if (s.flag) b_.join(handle);
  }

  void call(const Statement& s) {
    const Thread caller = thread_;
    const std::vector<unsigned> results(kRegisters, 32);
    Builder::Operands arguments(caller.registers.begin(), caller.registers.end());
    arguments.insert(arguments.end(), {caller.self, caller.rank, caller.heap.object, caller.stack.object});
    const Operand callee = b_.function("callee", std::vector<unsigned>(arguments.size(), 32), [&](auto& in) {
      thread_ = {in[kRegisters], in[kRegisters + 1], {b_.variable(in[kRegisters + 2])}, {in[kRegisters + 3]}};
      for (unsigned reg = 0; reg < kRegisters; ++reg) thread_.registers[reg] = b_.variable(in[reg]);
      emit(s.body);
      b_.return_values({thread_.registers.begin(), thread_.registers.end()});
    });
    thread_ = caller;
    const Builder::Operands returned = b_.call(callee, arguments, results);
    for (unsigned reg = 0; reg < kRegisters; ++reg) b_.assign(thread_.registers[reg], returned[reg]);
  }

  void loop(const Statement& s) {
    const CodeBlockId outer = std::exchange(thread_.after_loop, b_.new_block());
    if (s.kind == Kind::Repeat) {
      b_.repeat(value(s.value), [&](Operand) { emit(s.body); });
    } else {
      b_.while_loop([&] {
        emit(s.body);
        return holds(s.condition);
      });
    }
    b_.jump(thread_.after_loop);
    b_.continue_in(std::exchange(thread_.after_loop, outer));
  }

  void emit(const Statement& s) {
    switch (s.kind) {
      case Kind::Fence: return b_.fence(s.mode.order, s.mode.scope, s.mode.spaces);
      case Kind::Barrier: return barrier(s);
      case Kind::WarpBarrier: return b_.warp_barrier(i32(s.value.plus));
      case Kind::Count:
        if (s.flag) return set(s, b_.exchange(Participants::Warp, i64(UINT32_MAX), Exchange::Ballot, value(s.value)));
        return set(s, b_.exchange(Participants::Block, i64(0), Exchange::Count, value(s.value), i32(0), Spaces::All));
      case Kind::Shuffle:
        return set(s, b_.exchange(Participants::Warp, i64(UINT32_MAX), Exchange::Shuffle, value(s.value),
                                  value(s.condition.right)));
      case Kind::Unknown: return set(s, b_.unknown(i32(0), i32(s.value.plus)));
      case Kind::Compute: return compute(s);
      case Kind::SetScope: return b_.set_scope(s.mode.scope);
      case Kind::Allocate:
        return b_.assign(thread_.heap.object, b_.allocate(i64(region_bytes_), Storage::Heap, true).object);
      case Kind::Publish: return b_.store(published_, b_.address(thread_.heap), s.mode);
      case Kind::Fetch:
        b_.assign(thread_.heap.object, b_.pointer(b_.load(published_, 64, s.mode)).object);
        return set(s, b_.compute(Op::Ne, thread_.heap.object, i32(0)));
      case Kind::Free: return b_.free(thread_.heap);
      case Kind::Assert: return b_.assert_that(holds(s.condition));
      case Kind::Assume: return b_.assume(holds(s.condition));
      case Kind::Exit: return b_.stop(Terminator::Kind::Exit);
      case Kind::Break:
        if (thread_.after_loop != kNone<CodeBlockId>) b_.jump(thread_.after_loop);
        return;
      case Kind::If: return b_.if_then(holds(s.condition), [&] { emit(s.body); }, [&] { emit(s.otherwise); });
      case Kind::Repeat:
      case Kind::Spin: return loop(s);
      case Kind::Call: return call(s);
      case Kind::Spawn: return spawn(s);
      default: return access(s);
    }
  }

  void emit(const Statements& statements) {
    for (const Statement& statement : statements) emit(statement);
  }

  const Program& program_;
  Input input_;
  uint64_t region_bytes_;
  Builder b_{"fuzz"};
  Pointer flags_, data_, out_, meeting_, published_;
  Thread thread_;
};

}  // namespace

std::vector<Observed> observed_in(const Code& code, const Program& program) {
  const bool has_wide = any_statement(program, [](const Statement& s) { return s.address.byte + s.address.size > 4; });
  std::vector<Observed> observed;
  const auto add = [&](const std::string& name, unsigned cells, unsigned size, unsigned spacing) {
    const auto found = std::ranges::find_if(code.objects, [&](const StaticObject& object) {
      return object.variable != kNone<VariableId> && code.source[object.variable].name == name;
    });
    if (found == code.objects.end()) throw std::logic_error("the code has no variable " + name);
    const auto object = make_id<ObjectId>(found - code.objects.begin());
    for (unsigned cell = 0; cell < cells; ++cell) observed.push_back({object, int64_t{cell} * spacing, size});
  };
  if (uses(program, Region::Flags)) add("flags", kCells, has_wide ? 8 : 4, program.spacing);
  if (uses(program, Region::Data) && !program.has_input) add("data", kCells, has_wide ? 8 : 4, program.spacing);
  if (program.records) add("out", program.thread_count(), 4, kCellBytes);
  return observed;
}

Lowered lower(const Program& program, Input input, const std::vector<uint64_t>* forbidden) {
  Lowered lowered = Lowering(program, input).run(forbidden);
  bound_collective_spins(lowered.code);
  if (!program.flips_alignment) return lowered;
  for (Function& function : lowered.code.functions) {
    for (CodeBlock& block : function.blocks) {
      for (Instruction& instruction : block.body)
        instruction.is_aligned = instruction.op == Op::Barrier && instruction.participants == Participants::Warp;
    }
  }
  return lowered;
}

}  // namespace gpubmc::fuzz
