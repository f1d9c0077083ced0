// The protocol of a Program, as processes. A *process* is a block, or a thread if those of its block compete for a
// word. It is a graph of steps, which is cut into *chains* that each run in order. Processes that are the same but for
// the data that they access are *members* of one class, and have one description.
#pragma once

#include "solver/protocol/skeleton/graph.hpp"

namespace gpubmc::protocol {

enum class ClassId : uint32_t {};
enum class StepId : uint32_t {};  // within a class, in a topological order
enum class ExprId : uint32_t {};  // within a class

// A term, with its constants drawn out so that members can differ in them.
struct Expr {
  enum class Kind : uint8_t { Constant, Loaded, Input, Operation, Float, Extract, Concat };
  Kind kind = Kind::Input;
  Op op = Op::Move;
  uint8_t width = 0;
  FloatOperation floating;
  uint32_t payload = 0;  // Constant: in ProcessClass::constants. Loaded: its step. Extract: the first bit
  std::array<ExprId, 3> arguments{kNone<ExprId>, kNone<ExprId>, kNone<ExprId>};
  // If `choices` is not 0, it has one of so many values from `least` on.
  uint32_t choices = 0;
  uint64_t least = 0;
};

// A step waits for its source, if the guard holds. In another class, that is the step in all members.
struct Wait {
  ClassId of = kNone<ClassId>;  // none: the same process
  StepId source{};
  ExprId guard = kNone<ExprId>;  // none: always
  bool orders = true;
};

// An access of a step, in any member.
struct Touch {
  ObjectId object{};
  encoder::ByteRange bytes;
  uint32_t member = 0;
  uint32_t thread = 0;  // within the process
  SiteId site{};
  uint8_t size = 0;
  bool writes = false;
  bool is_atomic = false;
  bool is_strong = false;
};

struct Step {
  NodeRole role;
  const encoder::Node* node = nullptr;  // in the first member
  bool is_parallel = false;
  uint32_t thread = 0;  // within the process
  uint32_t chain = 0;
  uint32_t position = 0;  // in that
  std::vector<Wait> waits;
  std::vector<StepId> followers;  // in the same process
  bool is_awaited = false;        // by another class
  bool is_last_of_thread = false;
  bool thread_has_fence = false;
  ExprId guard = kNone<ExprId>;

  // Data and Word. If an address is not a constant, there is an offset for each touch of the first member.
  std::vector<Touch> touches;
  std::vector<ExprId> offsets;
  // Word. A private one is in shared memory that only plain accesses of this process reach.
  bool is_private = false;
  ExprId loaded = kNone<ExprId>;
  ExprId writes = kNone<ExprId>;
  ExprId stored = kNone<ExprId>;
  ExprId rewrites = kNone<ExprId>;  // an update writes what it read
  bool can_change = false;
  bool is_continued = false;  // a later store of its thread may continue its release sequence
  bool begins_poll = false;   // it is atomic, and no earlier read belongs to its iteration of a spin loop
  // Stop, of a spin loop: its last iteration has the thread's steps from this one on.
  StepId iteration{};
  ExprId by_chance = kNone<ExprId>;
};

struct ProcessClass {
  uint32_t members = 0;
  std::vector<Step> steps;
  std::vector<std::vector<StepId>> chains;
  std::vector<Expr> exprs;
  std::vector<std::vector<uint64_t>> constants;  // each with one value, or one for each member

  const Step& operator[](StepId id) const { return steps[index(id)]; }
  const Expr& operator[](ExprId id) const { return exprs[index(id)]; }
};

// Whether the members of a class must agree in all constants, or only in the addresses of words.
enum class Likeness : uint8_t { Exact, ButForConstants };

struct Skeleton {
  std::vector<ProcessClass> classes;
  bool has_differing_constants = false;

  const ProcessClass& operator[](ClassId id) const { return classes[index(id)]; }
};

Skeleton skeleton_of(const encoder::Program& program, const Roles& roles, const std::vector<Vertex>& graph,
                     const Options& options, Likeness likeness);

}  // namespace gpubmc::protocol
