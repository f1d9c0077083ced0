// The idioms of asynchronous programs, and their mutations. Random numbers are drawn in separate statements or within
// braces, whose order is fixed, so that a seed means the same under every compiler.
#include <algorithm>

#include "tests/fuzz/script.hpp"

namespace gpubmc::fuzz {
namespace {

using Kind = Command::Kind;
using Region = Cell::Region;
using Condition = Command::Condition;

constexpr unsigned kAll = ~0U;
constexpr unsigned kFirst = 1;
constexpr unsigned kSecond = 2;
constexpr Cell kFlag{Region::Global, kCellsInRegion - 2};

constexpr Cell shared(unsigned index) { return {Region::Shared, index}; }
constexpr Cell own(unsigned index) { return {Region::Shared, index, true}; }
constexpr Cell remote(unsigned index) { return {Region::Remote, index}; }
constexpr Cell input(unsigned index) { return {Region::Input, index}; }
constexpr Cell global(unsigned index) { return {Region::Global, index}; }

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(mix(seed, 3)) {}

  Script script() {
    struct Idiom {
      const char* name;
      void (Generator::*write)();
    };
    static constexpr std::array kIdioms{
        Idiom{"groups", &Generator::groups},       Idiom{"ring", &Generator::ring},
        Idiom{"ring", &Generator::ring},           Idiom{"ring", &Generator::ring},
        Idiom{"phases", &Generator::phases},       Idiom{"bulk stores", &Generator::bulk_stores},
        Idiom{"products", &Generator::products},   Idiom{"matrices", &Generator::matrices},
        Idiom{"cluster", &Generator::cluster},     Idiom{"cluster", &Generator::cluster},
        Idiom{"numbered", &Generator::numbered},   Idiom{"dependent", &Generator::dependent},
        Idiom{"relay", &Generator::relay},         Idiom{"relay", &Generator::relay},
        Idiom{"anything", &Generator::anything},   Idiom{"anything", &Generator::anything},
        Idiom{"one order", &Generator::one_order}, Idiom{"one order", &Generator::one_order},
        Idiom{"one order", &Generator::one_order}, Idiom{"one order", &Generator::one_order},
    };
    script_.is_strict = chance(30);
    is_careful_ = chance(script_.is_strict ? 70 : 20);
    is_wide_ = chance(25);
    const Idiom& idiom = kIdioms[below(kIdioms.size())];
    script_.idiom = idiom.name;
    (this->*idiom.write)();
    if (chance(12)) use_input();
    if (chance(8)) insert({.kind = Kind::Add, .cell = global(kCellsInRegion - 1), .scope = Scope::Device});
    if (chance(idiom.write == &Generator::one_order ? 80 : 35)) return script_;
    script_.idiom += ", mutated";
    mutate();
    if (chance(15)) mutate();
    return script_;
  }

 private:
  unsigned below(size_t count) { return static_cast<unsigned>((random_ = mix(random_, 0)) % count); }
  bool chance(unsigned percent) { return below(100) < percent; }
  template <class T>
  T one_of(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }
  unsigned any_thread() { return 1U << below(script_.thread_count()); }

  void add(const Command& command) { script_.commands.push_back(command); }
  void insert(const Command& command) {
    script_.commands.insert(script_.commands.begin() + below(script_.commands.size() + 1), command);
  }
  void load(unsigned threads, Cell cell) { add({.kind = Kind::Load, .threads = threads, .cell = cell}); }
  void store(unsigned threads, Cell cell, bool is_wide = false) {
    add({.kind = Kind::Store, .threads = threads, .cell = cell, .number = ++stored_, .is_wide = is_wide});
  }
  void transfer(Kind kind, unsigned threads, Cell cell, Cell other, Cell barrier = {}) {
    add({kind, threads, cell, other, barrier, 0, 0, is_wide_});
  }
  unsigned transferred() const { return is_wide_ ? 8 : 4; }
  void at_barrier(Kind kind, unsigned threads, Cell barrier, unsigned number, unsigned bytes = 0) {
    add({.kind = kind, .threads = threads, .barrier = barrier, .number = number, .bytes = bytes, .scope = scope_});
  }
  void wait(unsigned threads, Cell barrier, unsigned parity) {
    if (chance(8)) {
      at_barrier(Kind::Peek, threads, barrier, parity);
      at_barrier(Kind::Wait, threads, barrier, parity);
      script_.commands.back().condition = Condition::Failed;
    } else {
      at_barrier(chance(10) ? Kind::PeekAndWait : Kind::Wait, threads, barrier, parity);
    }
  }
  void commit(unsigned threads, Queue queue) { add({.kind = Kind::Commit, .threads = threads, .queue = queue}); }
  void await(unsigned threads, Queue queue, unsigned pending = 0, Awaited awaited = Awaited::Groups) {
    add({.kind = Kind::Await, .threads = threads, .number = pending, .queue = queue, .awaited = awaited});
  }
  void finish(unsigned threads, Queue queue, Awaited awaited = Awaited::Groups) {
    commit(threads, queue);
    await(threads, queue, 0, awaited);
  }
  void proxy_fence(unsigned threads, Spaces spaces = Spaces::Shared) {
    add({.kind = Kind::ProxyFence, .threads = threads, .spaces = chance(50) ? Spaces::All : spaces});
  }
  void bulk_load(unsigned threads, Cell cell, Cell from, Cell barrier) {
    const unsigned style = below(8);
    if (style == 0) at_barrier(Kind::Arrive, threads, barrier, 0, transferred());
    if (style > 1) at_barrier(Kind::Arrive, threads, barrier, 1, transferred());
    transfer(Kind::BulkLoad, threads, cell, from, barrier);
    if (style <= 1) at_barrier(Kind::Arrive, threads, barrier, 1, style * transferred());
  }

  // A pipeline of cp.async in two stages.
  void groups() {
    script_.threads = 1 + below(2);
    is_wide_ = false;
    const unsigned tiles = 2 + below(2);
    for (unsigned tile = 0; tile <= tiles; ++tile) {
      if (tile < tiles) transfer(Kind::Copy, kAll, own(tile % 2 * 2), {Region::Input, 2 * tile, true});
      commit(kAll, Queue::Copies);
      if (tile == 0) continue;
      await(kAll, Queue::Copies, 1);
      add({Kind::BlockBarrier});
      load(any_thread(), shared((tile - 1) % 2 * 2 + below(script_.threads)));
      if (tile + 1 < tiles) add({Kind::BlockBarrier});
    }
  }

  // One producer and its consumers, with a barrier for each stage's being full and one for its being empty.
  void ring() {
    script_.threads = chance(20) ? 3 : 2;
    script_.warp_size = 1 + below(2);
    const unsigned stages = chance(30) ? 2 : 1;
    const unsigned rounds = stages + one_of({0U, 1U, 1U, script_.threads == 2 ? 2U : 1U});
    const Kind fills = one_of({Kind::Store, Kind::BulkLoad, Kind::BulkLoad, Kind::Copy});
    const bool drains = script_.threads == 2 && chance(25);
    for (unsigned stage = 0; stage < stages; ++stage) {
      at_barrier(Kind::Init, kFirst, shared(stage), 1);
      if (rounds > stages) at_barrier(Kind::Init, kFirst, shared(2 + stage), script_.threads - 1);
    }
    add({Kind::BlockBarrier});
    for (unsigned round = 0; round < rounds; ++round) {
      const unsigned stage = round % stages;
      if (round >= stages || (rounds > stages && chance(20))) wait(kFirst, shared(2 + stage), round / stages + 1);
      fill(fills, shared(2 * stage), input(2 * round), shared(stage));
      wait(~kFirst, shared(stage), round / stages);
      if (drains) {
        if (fills == Kind::Store || is_careful_) proxy_fence(kSecond);
        transfer(Kind::BulkStore, kSecond, shared(2 * stage), global(2 * round));
        finish(kSecond, Queue::Bulk, Awaited::GroupReads);
      } else {
        load(~kFirst, shared(2 * stage + (is_wide_ ? below(2) : 0)));
      }
      if (round + stages < rounds) at_barrier(Kind::Arrive, ~kFirst, shared(2 + stage), 1);
    }
    if (chance(15)) {
      add({Kind::BlockBarrier});
      at_barrier(one_of({Kind::Inval, Kind::Init, Kind::Overwrite}), kFirst, shared(0), 1);
    }
  }

  void fill(Kind how, Cell cell, Cell from, Cell full) {
    if (how == Kind::BulkLoad) {
      if (is_careful_) proxy_fence(kFirst);
      return bulk_load(kFirst, cell, from, full);
    }
    how == Kind::Store ? store(kFirst, cell, is_wide_) : transfer(Kind::Copy, kFirst, cell, from);
    const unsigned style = how == Kind::Store ? 3 : below(3);
    if (style == 2) finish(kFirst, Queue::Copies);
    if (style < 2) at_barrier(Kind::CopyArrive, kFirst, full, style);
    if (style > 0) at_barrier(Kind::Arrive, kFirst, full, 1);
  }

  // All threads meet at one mbarrier again and again. One may drop out.
  void phases() {
    script_.threads = chance(20) ? 3 : 2;
    const unsigned rounds = script_.threads == 3 ? 1 + below(2) : 2 + below(2);
    at_barrier(Kind::Init, kFirst, shared(0), script_.threads);
    add({Kind::BlockBarrier});
    unsigned present = (1U << script_.threads) - 1;
    for (unsigned round = 0; round < rounds; ++round) {
      const unsigned writer = (present & kSecond) != 0 && chance(50) ? kSecond : kFirst;
      store(writer, shared(round % 2));
      if ((present & kSecond) != 0 && chance(20)) {
        at_barrier(Kind::Drop, kSecond, shared(0), 1);
        present &= ~kSecond;
      }
      if (chance(15)) {
        at_barrier(Kind::Arrive, writer, shared(0), 0, transferred());
        transfer(Kind::BulkLoad, writer, shared(4), input(2 * round), shared(0));
      }
      if (chance(10)) at_barrier(Kind::CopyArrive, writer, shared(0), 1);
      at_barrier(Kind::Arrive, present, shared(0), 1);
      chance(50) ? wait(present, shared(0), round) : at_barrier(Kind::WaitForOwn, present, shared(0), 0);
      load(present & ~writer, shared(round % 2));
    }
  }

  // Phases that pair up in the order of the list, whichever threads take the parts. Other orders may pair otherwise.
  void one_order() {
    script_.threads = chance(40) ? 3 : 2;
    script_.warp_size = 1;
    is_wide_ = false;
    const unsigned count = 1 + below(2);
    at_barrier(Kind::Init, kFirst, shared(0), count);
    add({Kind::BlockBarrier});
    unsigned waiters = kAll;
    const auto actor = [&] {
      unsigned thread = any_thread();
      for (unsigned tries = 0; tries < 2 && (thread & waiters) == 0; ++tries) thread = any_thread();
      return thread;
    };
    for (unsigned phase = 0, phases = 1 + below(count == 1 ? 3 : 2); phase < phases; ++phase) {
      const bool has_bytes = chance(30);
      const bool expects_apart = has_bytes && chance(70);
      const unsigned writer = actor();
      if (expects_apart) at_barrier(Kind::Arrive, chance(50) ? writer : actor(), shared(0), 0, transferred());
      has_bytes ? transfer(Kind::BulkLoad, writer, shared(phase), input(phase), shared(0))
                : store(writer, shared(phase));
      for (unsigned at = 0; at < count; ++at) {
        const unsigned bytes = has_bytes && !expects_apart && at == 0 ? transferred() : 0;
        at_barrier(Kind::Arrive, at == 0 && !has_bytes ? writer : actor(), shared(0), 1, bytes);
      }
      waiters = chance(30) ? kAll : any_thread();
      if (chance(85)) wait(waiters, shared(0), phase);
      if (chance(70)) load(waiters, shared(phase));
      if (chance(15)) add({Kind::BlockBarrier});
    }
  }

  void bulk_stores() {
    const Kind kind = chance(30) ? Kind::BulkReduce : Kind::BulkStore;
    const unsigned rounds = 1 + below(2);
    const bool fences_late = chance(30);
    for (unsigned round = 0; round < rounds; ++round) {
      store(kAll, own(0));
      if (!fences_late) proxy_fence(kAll);
      add({Kind::BlockBarrier});
      if (fences_late) proxy_fence(kFirst);
      transfer(kind, kFirst, shared(0), global(kind == Kind::BulkReduce || chance(20) ? 0 : 2 * round));
      if (kind == Kind::BulkReduce && chance(40))
        add({.kind = Kind::Add, .threads = kSecond, .cell = global(0), .is_wide = is_wide_, .scope = Scope::Device});
      finish(kFirst, Queue::Bulk, chance(60) ? Awaited::GroupReads : Awaited::Groups);
      add({Kind::BlockBarrier});
    }
    if (chance(50)) {
      if (chance(70)) await(kFirst, Queue::Bulk);
      load(kFirst, global(0));
    }
  }

  void products() {
    script_.warp_size = chance(15) ? 2 : 1;
    script_.threads = kWarpsPerWarpgroup * script_.warp_size;
    const unsigned writer = any_thread();
    const bool copies = chance(40);
    copies ? transfer(Kind::Copy, writer, shared(0), input(0)) : store(writer, shared(0), is_wide_);
    if (copies) finish(writer, Queue::Copies);
    if (!copies || is_careful_) proxy_fence(writer);
    add({Kind::BlockBarrier});
    transfer(Kind::Product, kAll, shared(0), {});
    commit(kAll, Queue::Products);
    const unsigned pending = chance(25) ? 1 : 0;
    if (pending > 0) commit(kAll, Queue::Products);
    await(kAll, Queue::Products, pending);
    // The async proxy may overwrite the operand after any one thread's wait.
    const bool reloads = chance(50);
    if (!reloads || is_careful_) add({Kind::BlockBarrier});
    if (!reloads) return store(any_thread(), shared(0));
    if (is_careful_) proxy_fence(writer);
    at_barrier(Kind::Init, writer, shared(0), 1);
    bulk_load(writer, shared(0), input(2), shared(0));
    wait(writer, shared(0), 0);
  }

  void matrices() {
    script_.threads = chance(30) ? 4 : 2;
    const Cell matrix = chance(70) ? shared(0) : global(0);
    const Kind meets = script_.threads == 2 && chance(70) ? Kind::WarpBarrier : Kind::BlockBarrier;
    store(any_thread(), matrix, is_wide_);
    for (unsigned count = 1 + below(3); count > 0; --count) {
      const bool follows_own = script_.commands.back().kind >= Kind::MatrixLoad && script_.threads == 2;
      if (!follows_own || chance(50)) add({meets});
      const unsigned warp = 3U << 2 * below(script_.threads / 2);
      transfer(chance(50) ? Kind::MatrixLoad : Kind::MatrixStore, warp, matrix, {});
      script_.commands.back().number = ++stored_;
    }
    add({meets});
    const unsigned last = any_thread();
    if (matrix.region == Region::Shared && chance(25)) {
      proxy_fence(last);
      transfer(Kind::BulkStore, last, matrix, global(0));
      return finish(last, Queue::Bulk);
    }
    chance(50) ? load(last, matrix) : store(last, matrix);
  }

  void cluster_sync(Order order = Order::Release) {
    add({.kind = Kind::ClusterArrive, .order = order});
    add({Kind::ClusterWait});
  }

  // The first block hands a value to the second.
  void cluster() {
    script_.blocks = 2;
    script_.threads = 1;
    script_.leaves_cluster = chance(50);
    scope_ = chance(is_careful_ ? 95 : 60) ? Scope::Cluster : Scope::Block;
    const unsigned style = below(4);
    if (style > 0) at_barrier(Kind::Init, kSecond, shared(0), 1);
    const bool fences = style > 0 && chance(50);
    if (fences) add({Kind::InitFence, kSecond});
    if (style == 3) store(kFirst, shared(0), is_wide_);
    cluster_sync(fences || (style == 0 && chance(50)) ? Order::Relaxed : Order::Release);
    if (style <= 1) store(kFirst, remote(0));
    if (style == 0) {
      cluster_sync();
      return load(kSecond, shared(0));
    }
    if (style == 2) {
      at_barrier(Kind::Arrive, chance(50) ? kSecond : kFirst, shared(0), 1, transferred());
      if (script_.commands.back().threads == kFirst) script_.commands.back().barrier = remote(0);
      transfer(Kind::BulkLoad, kFirst, remote(0), input(0), remote(0));
    } else {
      at_barrier(Kind::Arrive, kFirst, remote(0), 1);
    }
    wait(kSecond, shared(0), 0);
    load(kSecond, style == 3 ? remote(0) : shared(0));
    if (style == 3) cluster_sync(one_of({Order::Relaxed, Order::Release}));
  }

  void numbered() {
    script_.threads = chance(25) ? 3 : 2;
    script_.warp_size = 1;
    for (unsigned rounds = script_.threads == 3 ? 1 : 1 + below(3); rounds-- > 0;) {
      store(kFirst, shared(0));
      at_barrier(Kind::NumberedArrive, kFirst, shared(0), script_.threads);
      at_barrier(Kind::NumberedSync, ~kFirst, shared(0), script_.threads);
      load(~kFirst, shared(0));
      if (rounds == 0) break;
      at_barrier(chance(70) ? Kind::NumberedArrive : Kind::NumberedSync, ~kFirst, shared(1), script_.threads);
      at_barrier(Kind::NumberedSync, kFirst, shared(1), script_.threads);
    }
  }

  void dependent() {
    script_.threads = 1;
    script_.has_dependent_launch = true;
    if (chance(50)) add({Kind::Trigger, kFirst});
    const bool is_bulk = chance(50);
    store(kFirst, is_bulk ? shared(0) : global(0), is_wide_);
    if (is_bulk) {
      proxy_fence(kFirst);
      transfer(Kind::BulkStore, kFirst, shared(0), global(0));
      finish(kFirst, Queue::Bulk, Awaited::GroupReads);
    }
    const bool is_loaded = chance(50);
    if (is_loaded) at_barrier(Kind::Init, kSecond, shared(0), 1);
    add({Kind::JoinPredecessor, kSecond});
    if (!is_loaded) return load(kSecond, global(0));
    bulk_load(kSecond, shared(0), global(0), shared(0));
    wait(kSecond, shared(0), 0);
    load(kSecond, shared(0));
  }

  // One cell passes from thread to thread, each of which uses it in its own way.
  void relay() {
    script_.threads = chance(25) ? 3 : 2;
    script_.warp_size = 1;
    const unsigned turns = 2 + below(2);
    for (unsigned turn = 0; turn + 1 < turns; ++turn) at_barrier(Kind::Init, kFirst, shared(turn), 1);
    add({Kind::BlockBarrier});
    for (unsigned turn = 0; turn < turns; ++turn) {
      const unsigned thread = 1U << turn % script_.threads;
      const unsigned next = 1U << (turn + 1) % script_.threads;
      const bool is_last = turn + 1 == turns;
      if (turn == 0) store(thread, shared(0), true);
      const Kind use = one_of(
          {Kind::Load, Kind::Store, Kind::Add, Kind::Copy, Kind::BulkStore, is_last ? Kind::Load : Kind::BulkLoad});
      if (use >= Kind::BulkLoad && (turn == 0 || is_careful_ || chance(70))) proxy_fence(thread);
      if (use == Kind::BulkLoad) {
        bulk_load(thread, shared(0), input(2 * turn), shared(turn));
        wait(next, shared(turn), 0);
        continue;
      }
      if (use <= Kind::Add) add({.kind = use, .threads = thread, .cell = shared(below(2)), .number = ++stored_});
      if (use > Kind::Add) transfer(use, thread, shared(0), use == Kind::Copy ? input(2 * turn) : global(2 * turn));
      if (use == Kind::Copy && !is_last && chance(50)) {
        at_barrier(Kind::CopyArrive, thread, shared(turn), 0);
        wait(next, shared(turn), 0);
        continue;
      }
      if (use > Kind::Add) finish(thread, use == Kind::Copy ? Queue::Copies : Queue::Bulk);
      if (!is_last) hand_over(thread, next, turn);
    }
  }

  void hand_over(unsigned from, unsigned to, unsigned turn) {
    const bool has_fences = chance(30);
    const bool has_flag = chance(50);
    const auto relax = [&](Order order) { script_.commands.back().order = has_fences ? Order::Relaxed : order; };
    if (has_fences) add({.kind = Kind::Fence, .threads = from, .order = Order::Release});
    add({.kind = has_flag ? Kind::Store : Kind::Arrive,
         .threads = from,
         .cell = kFlag,
         .barrier = shared(turn),
         .number = has_flag ? turn + 1 : 1});
    relax(Order::Release);
    add({.kind = has_flag ? Kind::Spin : Kind::Wait,
         .threads = to,
         .cell = kFlag,
         .barrier = shared(turn),
         .number = has_flag ? turn + 1 : 0});
    relax(Order::Acquire);
    if (has_fences) add({.kind = Kind::Fence, .threads = to, .order = Order::Acquire});
  }

  void anything() {
    script_.blocks = chance(20) ? 2 : 1;
    script_.threads = script_.blocks == 2 ? 1 : 2;
    script_.warp_size = script_.threads == 1 ? 1 : 1 + below(2);
    const unsigned setters = script_.blocks == 2 ? kAll : kFirst;
    store(setters, shared(0), true);
    at_barrier(Kind::Init, setters, shared(0), 1 + below(2));
    if (chance(80)) proxy_fence(setters);
    script_.blocks == 2 ? cluster_sync() : add({Kind::BlockBarrier});
    for (unsigned count = 2 + below(5); count > 0; --count) add(any_command());
    if (chance(60)) finish(kAll, Queue::Bulk);
  }

  Command any_command() {
    const Region near = script_.blocks > 1 && chance(30) ? Region::Remote : Region::Shared;
    Command command{.kind = one_of({Kind::Load,         Kind::Load,           Kind::Store,       Kind::Add,
                                    Kind::Fence,        Kind::ProxyFence,     Kind::Copy,        Kind::Copy,
                                    Kind::BulkLoad,     Kind::BulkStore,      Kind::BulkReduce,  Kind::Commit,
                                    Kind::Await,        Kind::Arrive,         Kind::Arrive,      Kind::Arrive,
                                    Kind::Drop,         Kind::CopyArrive,     Kind::Wait,        Kind::Wait,
                                    Kind::Peek,         Kind::WaitForOwn,     Kind::MatrixLoad,  Kind::MatrixStore,
                                    Kind::BlockBarrier, Kind::NumberedArrive, Kind::NumberedSync}),
                    .threads = any_thread(),
                    .cell = {chance(15) ? Region::Global : near, below(2)},
                    .global = {chance(30) ? Region::Global : Region::Input, below(2)},
                    .barrier = {near, 0},
                    .number = below(2),
                    .bytes = chance(25) ? 4U : 0U,
                    .is_wide = chance(15),
                    .order = chance(25) ? one_of({Order::Relaxed, Order::AcqRel}) : Order::Plain,
                    .scope = one_of({Scope::Block, Scope::Block, Scope::Cluster}),
                    .queue = one_of({Queue::Copies, Queue::Bulk}),
                    .awaited = one_of({Awaited::Groups, Awaited::Everything}),
                    .condition = chance(10) ? one_of({Condition::Passed, Condition::Failed}) : Condition::Always};
    if (chance(5)) command.kind = one_of({Kind::Init, Kind::Inval, Kind::Overwrite, Kind::Exit, Kind::ArriveEarly});
    if (command.kind == Kind::Arrive || command.kind == Kind::Drop) command.number = chance(85) ? 1 : 0;
    if (command.kind >= Kind::NumberedArrive) command.number = 2;
    const bool is_collective = command.kind == Kind::BlockBarrier || command.kind == Kind::MatrixLoad ||
                               command.kind == Kind::MatrixStore || command.kind >= Kind::NumberedArrive;
    if (is_collective || chance(15)) command.threads = kAll;
    return command;
  }

  // In a way that keeps a correct program correct.
  void use_input() {
    const unsigned style = below(4);
    for (Command& command : script_.commands) {
      command.cell.adds_input = style == 0 && command.cell.region >= Region::Shared;
      command.barrier.adds_input = style == 1;
      command.global.adds_input = style == 2 && command.global.region == Region::Input;
      if (style == 3 && command.kind == Kind::Load) command.condition = Condition::Input;
    }
  }

  void mutate() {
    std::vector<Command>& commands = script_.commands;
    const auto at = commands.begin() + below(commands.size());
    switch (below(11)) {
      case 0:
      case 1:
      case 2: commands.erase(at); return;
      case 3: {
        const auto next =
            std::find_if(at + 1, commands.end(), [&](const Command& c) { return (c.threads & at->threads) != 0; });
        if (next != commands.end()) std::rotate(at, at + 1, next + 1);
        return;
      }
      case 4: return insert(chance(50) ? Command(*at) : any_command());
      case 5: at->threads ^= any_thread(); return;
      case 6: at->condition = one_of({Condition::Input, Condition::NoInput}); return;
      case 7:
        return insert(
            {.kind = Kind::Exit, .threads = any_thread(), .condition = one_of({Condition::Always, Condition::Input})});
      default: return change(*at);
    }
  }

  // One of the fields that the command uses.
  void change(Command& c) {
    if (c.kind == Kind::ProxyFence) {
      c.spaces = Spaces::Global;
    } else if (c.kind == Kind::Await) {
      c.queue == Queue::Bulk&& c.awaited == Awaited::Groups ? void(c.awaited = Awaited::GroupReads) : void(++c.number);
    } else if (c.kind == Kind::ClusterArrive || (c.order > Order::Relaxed && chance(50))) {
      c.order = Order::Relaxed;
    } else if (c.kind < Kind::Init) {
      const unsigned field = below(4);
      if (field == 0) c.cell.index ^= 2;
      if (field == 1) c.cell.adds_input = !c.cell.adds_input;
      if (field == 2) c.is_wide = !c.is_wide;
      if (field == 3) c.global = global(0);
    } else {
      const unsigned field = below(7);
      if (field <= 1) c.number = c.number == 0 || chance(50) ? c.number + 1 : c.number - 1;
      if (field == 2) c.bytes = c.bytes == 4 ? one_of({0U, 8U}) : 4;
      if (field == 3) c.barrier.index ^= 1 + below(2);
      if (field == 4) c.order = Order::Relaxed;
      if (field == 5) c.scope = c.scope == Scope::Block ? Scope::Cluster : Scope::Block;
      if (field == 6 && c.kind == Kind::Wait) c.kind = Kind::Peek;
      if (field == 6 && c.kind == Kind::Arrive) c.kind = one_of({Kind::Drop, Kind::ArriveEarly});
    }
  }

  uint64_t random_;
  Script script_;
  bool is_careful_ = false;     // it has what --strict-async asks for
  bool is_wide_ = false;        // its agents move two cells at once
  Scope scope_ = Scope::Block;  // of the steps of mbarriers
  unsigned stored_ = 0;
};

}  // namespace

Script generate_script(uint64_t seed) { return Generator(seed).script(); }

}  // namespace gpubmc::fuzz
