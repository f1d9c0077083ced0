// The fuzzer's programs: small trees of statements that are easy to generate, print and shrink.
#pragma once

#include "core/execution/memory_model.hpp"
#include "core/execution/outcomes.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::fuzz {

inline constexpr unsigned kRegisters = 3;
inline constexpr unsigned kCells = 4;  // in each region
inline constexpr unsigned kCellBytes = 8;
inline constexpr unsigned kWideSpacing = 512;
inline constexpr unsigned kMaxThreads = 8;

// (base * times + plus) % modulus, in 32 bits; a modulus of 0 stands for none.
struct Expression {
  enum class Base : uint8_t { Zero, Register, Self, Rank };  // Self numbers all threads, Rank those of a block
  Base base = Base::Zero;
  unsigned reg = 0;
  unsigned plus = 0;
  unsigned modulus = 0;
  unsigned times = 1;
  bool operator==(const Expression&) const = default;
};

enum class Test : uint8_t { Equal, Different, Less, NotLess };

struct Condition {
  Expression left;
  Expression right;
  Test test = Test::Equal;
};

enum class Region : uint8_t { Flags, Data, Shared, Heap, Stack };

struct Address {
  Region region = Region::Flags;
  Expression cell;
  unsigned byte = 0;
  unsigned size = 4;
  bool wanders = false;  // it is in Data instead unless r0 is 0
};

struct Statement {
  enum class Kind : uint8_t {
    Load,             // reg = *address
    Store,            // *address = value
    Update,           // reg = update(address, value)
    CompareExchange,  // of condition.right for value; reg = the old value, or with `flag` whether it failed
    Fence,
    Barrier,      // of the block or all host threads; with `flag`, of the grid or one block of host threads
    WarpBarrier,  // over the mask value.plus
    Count,        // reg = how many in the block have a value other than 0, or with `flag` which in the warp
    Shuffle,      // reg = the value of lane condition.right
    Unknown,      // reg = any from 0 to value.plus
    Compute,      // reg = op(condition.left, value), sign-extended to address.size bytes and back
    SetScope,
    Allocate,  // a new Heap for this thread
    Publish,   // stores the address of its Heap where all can see it
    Fetch,     // its Heap becomes the one published; reg = whether there is one
    Free,
    Assert,
    Assume,
    Exit,
    Break,  // nothing outside a loop
    If,
    Repeat,  // `value` times
    Spin,    // do body while condition
    Call,    // of a function that runs body
    Spawn,   // a host thread that runs body; the parent runs otherwise, and with `flag` joins it
  };
  Kind kind = Kind::Fence;
  unsigned reg = 0;
  Address address;
  Expression value;
  Condition condition;
  AccessMode mode;
  gpubmc::Update update = gpubmc::Update::Add;
  Op op = Op::Add;
  bool flag = false;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

using Statements = std::vector<Statement>;

struct Program {
  bool on_device = true;  // else host threads that name their blocks and devices
  unsigned blocks = 1;
  unsigned threads = 2;
  unsigned launches = 1;
  bool launches_overlap = false;
  unsigned warp_size = 32;
  unsigned blocks_per_device = kMaxThreads;  // of host threads
  Model model = Model::ScopedRc11;
  bool allow_early_exit = false;
  bool flips_alignment = false;   // barriers of the block meet from any call, and those of a warp only at one
  unsigned spacing = kCellBytes;  // of the cells of a region
  bool is_unbounded = false;      // Data has no known extent
  bool records = true;            // each thread stores its registers at the end, which tells it from the others
  // The first two cells of Data start unknown. Accesses to Data then start at byte 0, and give only the lowest bit.
  bool has_input = false;
  Statements body;
  // Of the main thread: before the threads start, while they run, and once they are joined. It passes on its r2.
  Statements before, during, after;

  unsigned thread_count() const { return blocks * threads * launches; }
};

template <class Predicate>
bool any_statement(const Statements& statements, Predicate test) {
  for (const Statement& statement : statements) {
    if (test(statement) || any_statement(statement.body, test) || any_statement(statement.otherwise, test)) return true;
  }
  return false;
}

template <class Predicate>
bool any_statement(const Program& program, Predicate test) {
  return any_statement(program.body, test) || any_statement(program.before, test) ||
         any_statement(program.during, test) || any_statement(program.after, test);
}

inline bool has(const Program& program, Statement::Kind kind) {
  return any_statement(program, [&](const Statement& statement) { return statement.kind == kind; });
}

// Whether the body of a Spin has such a statement.
template <class Predicate>
bool spins_with(const Program& program, Predicate test) {
  return any_statement(program, [&](const Statement& statement) {
    return statement.kind == Statement::Kind::Spin && any_statement(statement.body, test);
  });
}

inline bool uses(const Program& program, Region region) {
  return any_statement(program, [&](const Statement& statement) {
    const bool is_access = statement.kind <= Statement::Kind::CompareExchange;
    return is_access ? statement.address.region == region || (statement.address.wanders && region == Region::Data)
                     : statement.kind >= Statement::Kind::Allocate && statement.kind <= Statement::Kind::Free &&
                           region == Region::Heap;
  });
}

inline bool is_input(const Program& program, const Address& address) {
  return program.has_input && (address.region == Region::Data || address.wanders);
}

Program generate(uint64_t seed);

struct Lowered {
  Code code;
  std::vector<Observed> observed;  // the cells of Flags and Data, then each thread's registers in one word
};

// The oracle cannot try all contents of unknown memory, so for it the main thread draws the bits that matter.
enum class Input : uint8_t { Unknown, Drawn };

// With `forbidden`, the main thread asserts last of all that the observed values are not these.
Lowered lower(const Program& program, Input input, const std::vector<uint64_t>* forbidden = nullptr);
// Where the program's final state is, in its own code or in that of its source.
std::vector<Observed> observed_in(const Code& code, const Program& program);

// CUDA C++. What CUDA cannot say is written in the same style, but does not compile.
std::string print(const Program& program);
bool is_cuda(const Program& program);

}  // namespace gpubmc::fuzz
