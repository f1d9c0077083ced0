// Most programs start from a shape in which the models differ, with orders, scopes and dependencies drawn at random.
#include <random>

#include "tests/fuzz/ptx.hpp"

namespace gpubmc::fuzz {
namespace {

using enum PtxCommand::Kind;
using enum Order;
using Thread = std::vector<PtxCommand>;

constexpr size_t kMostReads = 6;
constexpr size_t kMostWritesToOneLocation = 4;
constexpr size_t kMostSeqCst = 5;

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  PtxProgram run() {
    is_sloppy_ = one_in(3);
    do {
      program_ = {};
      (this->*one_of({&Generator::cycle, &Generator::cycle, &Generator::tickets, &Generator::relay,
                      &Generator::scatter}))();
      while (one_in(3)) append(program_.threads[below(program_.threads.size())], any_command());
      if (program_.threads.size() % 2 == 0 && one_in(program_.threads.size() == 4 ? 1 : 4)) program_.block_size = 2;
      if (program_.block_size > 1 && !has_barrier_ && one_in(2)) add_barriers();
      has_barrier_ = false;
    } while (!is_tiny());
    return program_;
  }

 private:
  unsigned below(size_t count) { return static_cast<unsigned>(random_() % count); }
  bool one_in(size_t count) { return below(count) == 0; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  Scope scope() {
    return is_sloppy_ && one_in(3) ? Scope::Block : one_of({Scope::Device, Scope::Device, Scope::System});
  }

  PtxCommand access(PtxCommand::Kind kind, unsigned location) {
    PtxCommand command{
        kind,    location,     one_in(2) ? Relaxed : one_of({Relaxed, Acquire, Release, AcqRel, AcqRel, SeqCst}),
        scope(), 1 + below(2), below(2)};
    if (kind == Load || kind == Spin) command.order = read_order(command.order);
    if (kind == Store || kind == Reduce) command.order = write_order(command.order);
    if (kind <= Store && is_sloppy_ && one_in(3)) command.order = Plain;
    if (kind == Spin) command.value = 1;
    return command;
  }

  PtxCommand::Kind writer() { return one_in(2) ? Store : one_of({Store, Add, Reduce, Exchange, CompareExchange}); }
  PtxCommand::Kind reader() { return one_in(2) ? Load : one_of({Load, Spin, Add, Exchange, CompareExchange}); }
  PtxCommand fence() {
    return {.kind = Fence,
            .order = one_of({SeqCst, SeqCst, AcqRel, Acquire, Release}),
            .scope = one_in(6) ? Scope::Block : scope()};
  }
  PtxCommand plain(unsigned location) { return {one_of({Load, Store}), location, Plain}; }
  PtxCommand any_command() {
    return one_in(5) ? fence() : access(one_in(2) ? reader() : writer(), below(kPtxLocations));
  }

  // It may come to depend on an earlier read.
  void append(Thread& thread, PtxCommand command) {
    if (const size_t earlier = thread.empty() ? 0 : below(thread.size());
        !thread.empty() && thread[earlier].has_register() && one_in(2)) {
      const unsigned way = below(5);
      if (way < 2 && command.may_write()) {
        command.addend = earlier;
        command.value = below(2);
      } else if (way == 2 && command.is_access()) {
        command.index = earlier;
      } else {
        command.condition = earlier;
        command.wanted = below(3);
      }
    }
    thread.push_back(command);
  }

  void cycle() {
    program_.threads.resize(one_of({2, 2, 2, 3, 3, 4}));
    const unsigned locations = one_in(6) ? 1 : std::min<unsigned>(program_.threads.size(), 2 + below(2));
    const bool buffers = one_in(2);
    for (unsigned at = 0; Thread & thread : program_.threads) {
      thread.push_back(access(buffers || one_in(2) ? reader() : writer(), at++ % locations));
      if (one_in(3)) append(thread, fence());
      append(thread, access(buffers || one_in(2) ? writer() : reader(), at % locations));
    }
  }

  // The holder of the last ticket goes on to the data, or to the counter itself.
  void tickets() {
    const bool in_pairs = one_in(3);
    const unsigned holders = in_pairs ? 2 : 2 + below(2);
    const bool touches_data = in_pairs || !one_in(3);
    const PtxCommand work = one_in(2) ? access(Reduce, 1) : access(Store, 1);
    const PtxCommand before = fence();
    for (unsigned holder = 0; holder < holders; ++holder) {
      Thread prologue;
      if (touches_data) prologue = {work, one_in(6) ? PtxCommand{} : before};
      if (in_pairs) prologue.push_back({Barrier});
      Thread& thread = program_.threads.emplace_back(prologue);
      if (in_pairs && holder == 1) thread[0] = {};
      if (in_pairs && one_in(3)) thread[1] = {};
      const size_t ticket = thread.size();
      thread.push_back(access(Add, 0));
      thread.back().value = 1;
      if (touches_data && !one_in(4)) thread.push_back(fence());
      thread.push_back(plain(touches_data && !one_in(4) ? 1 : 0));
      thread.back().condition = ticket;
      thread.back().wanted = one_in(8) ? 0 : holders - 1;
      if (in_pairs) program_.threads.push_back(holder == 0 ? prologue : Thread{{Barrier}});
    }
    has_barrier_ = in_pairs;
  }

  // Each thread waits for the one before it, and the last goes to the data of the first.
  void relay() {
    program_.threads.resize(2 + below(2));
    for (unsigned at = 0; Thread & thread : program_.threads) {
      const bool is_last = at + 1 == program_.threads.size();
      if (at == 0) thread.push_back(one_in(3) ? access(writer(), 0) : plain(0));
      if (at > 0) thread.push_back(access(Spin, at));
      if (at > 0 && one_in(4)) thread.push_back(access(Load, at));
      if (!one_in(3)) thread.push_back(fence());
      if (!is_last && one_in(5)) thread.push_back(access(writer(), at + 1));
      thread.push_back(is_last ? plain(one_in(4) ? at : 0) : access(writer(), at + 1));
      ++at;
    }
  }

  void scatter() {
    program_.threads.resize(2 + below(2));
    for (Thread& thread : program_.threads) {
      for (unsigned count = 1 + below(3); count > 0; --count) {
        PtxCommand command = any_command();
        command.location %= 2;
        append(thread, command);
      }
    }
  }

  void add_barriers() {
    for (Thread& thread : program_.threads) {
      const size_t place = below(thread.size() + 1);
      for (PtxCommand& command : thread) {
        for (std::optional<size_t>* reg : {&command.addend, &command.index, &command.condition}) {
          if (*reg && **reg >= place) ++**reg;
        }
      }
      thread.insert(thread.begin() + static_cast<ptrdiff_t>(place), {Barrier});
    }
  }

  bool is_tiny() const {
    size_t reads = 0;
    size_t seq_cst = 0;
    std::array<size_t, kPtxLocations> writes{};
    for (const Thread& thread : program_.threads) {
      for (const PtxCommand& command : thread) {
        reads += command.reads() ? 1 : 0;
        seq_cst += command.order == SeqCst ? 1 : 0;
        if (command.may_write()) ++writes[command.location];
        if (command.may_write() && command.index) ++writes[(command.location + 1) % kPtxLocations];
      }
    }
    return reads <= kMostReads && seq_cst <= kMostSeqCst && std::ranges::max(writes) <= kMostWritesToOneLocation;
  }

  std::mt19937_64 random_;
  PtxProgram program_;
  bool is_sloppy_ = false;  // it has plain accesses and narrow scopes where they race
  bool has_barrier_ = false;
};

}  // namespace

PtxProgram generate_ptx(uint64_t seed) { return Generator(seed).run(); }

PtxProgram shrink(PtxProgram program, const std::function<bool(const PtxProgram&)>& still_fails) {
  for (size_t thread = 0; thread < program.threads.size(); ++thread) {
    for (size_t at = program.threads[thread].size(); at-- > 0;) {
      const auto uses_it = [&](const PtxCommand& one) {
        return one.addend == at || one.index == at || one.condition == at;
      };
      if (program.threads[thread][at].kind == Barrier || std::ranges::any_of(program.threads[thread], uses_it))
        continue;
      PtxProgram smaller = program;
      smaller.threads[thread][at] = {};
      if (still_fails(smaller)) program = smaller;
    }
  }
  return program;
}

}  // namespace gpubmc::fuzz
