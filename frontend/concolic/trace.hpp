// What one concolic run of host code has done. A run only proposes launches: no verdict rests on it.
#pragma once

#include <optional>

#include "frontend/concolic/terms.hpp"

namespace gpubmc::frontend::concolic {

// A decision that depends on inputs.
struct Branch {
  TermId condition{};
  bool holds = false;
  uint64_t site = 0;           // with the calls that led there
  bool other_fails = false;    // the way not taken can only end in an error
  bool other_launches = true;  // it may lead to a launch of the kernel
  bool taken_launches = true;  // and so may the way that was taken
  bool is_limit = false;       // no branch of the code, but a limit of the device
  uint64_t other_block = 0;    // in a kernel, as Probe::reached names it
  bool leaves_loop = false;    // in a kernel, after too few iterations to show how they follow each other
  bool is_first_test = false;  // of that loop
  bool is_in_library = false;  // where `other_launches` is false so that the other way is searched last
  bool is_entry = false;       // no branch of the code, but whether an index names one entry of a table
};

// One scalar or pointer that a kernel receives.
struct Argument {
  enum class Kind : uint8_t { Signed, Unsigned, Float, Pointer };
  std::string name;  // as --arg has it
  Kind kind = Kind::Signed;
  unsigned width = 0;
  Scalar value;
  // The rest are of a pointer.
  uint64_t element_size = 1;
  bool has_integers = false;
  bool has_signed = false;
  bool has_floats = false;
  bool is_local = false;                      // OpenCL's
  std::optional<uint64_t> allocated_bytes;    // if it points to the start of its buffer
  std::optional<uint64_t> surrounding_bytes;  // else the same
  bool is_zeroed = false;
  std::vector<uint64_t> elements;  // if the host has given each its value
  InputId contents = kNone<InputId>;
};

// What an input decides in a kernel.
enum Role : uint8_t {
  kSteers = 1,
  kDivides = 2,
  kPlacesRead = 4,    // in a buffer
  kPlacesWrite = 8,   // in a buffer
  kPlacesInner = 16,  // in shared or private memory
  kIsTested = 32,     // only for being zero
};

// A few threads of a launch, each run alone.
struct Probe {
  std::vector<Branch> branches;
  std::map<InputId, uint8_t> roles;
  std::set<uint64_t> reached;   // basic blocks
  uint64_t coverage = 0;        // of each thread, its blocks and the first iterations of its loops
  uint64_t repeated_loops = 0;  // of each thread, those with two iterations or more
  uint64_t steps = 0;           // of the longest thread
  // If a thread fails an assertion or makes an invalid access: the inputs that may be to blame.
  std::optional<std::set<InputId>> fault;
  bool always_traps = false;     // whatever the inputs are, and before it does anything
  std::vector<uint64_t> writes;  // the addresses of the first and the last ones that each thread makes to buffers
  std::map<uint64_t, uint64_t> last_reads;  // the highest offset, by the buffer's object
  bool is_cut_short = false;                // a thread has many more steps to make
  bool asks_for_active_lanes = false;
  bool branches_on_atomic = false;
  bool has_fixed_arrays = false;     // that it indexes
  uint64_t unused_shared_bytes = 0;  // at the ends of the arrays that the threads touch
  std::array<bool, 3> reads_thread_index{};
  std::array<bool, 3> reads_block_index{};
};

// Names a launch across runs.
struct LaunchId {
  size_t instance = 0;
  uint64_t site = 0;
  uint32_t ordinal = 0;  // among the different launches of that instance from that site
  auto operator<=>(const LaunchId&) const = default;
};

struct Launch {
  LaunchId id;
  std::array<Scalar, 3> grid;
  std::array<Scalar, 3> block;
  std::optional<Scalar> shared_bytes;  // none if no host code says
  bool has_dynamic_shared = false;
  std::optional<Dim3> cluster;
  std::vector<Argument> arguments;
  size_t branches = 0;  // how many came before it
  std::string where;    // FILE:LINE
  // The function that names the kernel, and the integers that it was called with or finds in variables.
  std::string launcher;
  std::string launcher_name;
  std::map<std::string, uint64_t> launcher_arguments;
  std::optional<Probe> probe;

  uint64_t block_threads() const { return block[0].bits * block[1].bits * block[2].bits; }
  uint64_t blocks() const { return grid[0].bits * grid[1].bits * grid[2].bits; }
  // What a check is told besides the sizes, the integers and which pointers are null.
  std::vector<uint64_t> details() const;
};

struct Trace {
  enum class Ending : uint8_t { Returned, Failed, Stopped };
  Terms terms;
  std::vector<Branch> branches;
  std::vector<Launch> launches;
  std::set<InputId> indices;  // that the host's accesses rest on; no term says what they read with other values
  // The program may make further launches, each like one of those but for the scalar arguments of these names.
  std::map<LaunchId, std::set<std::string>> later_launches;
  bool has_unknown_launches = false;  // and yet others, of which nothing is known
  bool has_unknown_entries = false;   // it has read a table that is too long for a branch for each entry
  Ending ending = Ending::Returned;
  uint64_t steps = 0;
};

struct RunOptions {
  std::optional<LaunchId> probed;  // the run ends at this launch, and probes it
  bool probes_widely = false;      // with some threads from the middle of the launch
  bool fills_arrays = false;       // loops go on for long enough to fill small ones
};

// Where a run begins.
struct Start {
  std::string symbol;  // of a host function; if it is empty, the run is one launch of `instance`, all unknown
  std::string name;
  size_t instance = 0;
  std::map<std::string, uint64_t> usual;  // by the names of inputs
  bool has_callers = false;               // in the file, which may rule out some of its inputs
};

}  // namespace gpubmc::frontend::concolic
