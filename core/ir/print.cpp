#include "core/ir/print.hpp"

#include <sstream>

namespace gpubmc {
namespace {

// Each in the order of its enumeration.
constexpr std::array kUpdates{"exchange", "add",  "sub",  "and", "or",  "xor",   "nand", "smin",
                              "smax",     "umin", "umax", "inc", "dec", "float", "phase"};
constexpr std::array kPositions{"thread", "block",       "block_size",   "grid_size",  "grid",
                                "device", "cooperative", "cluster_size", "predecessor"};
constexpr std::array kParticipants{"block", "warp", "counted"};
constexpr std::array kExchanges{"", " count", " ballot", " shuffle", " elect"};
constexpr std::array kAwaited{"", " reads", " everything"};
constexpr std::array kBarrierUses{"", " init", " inval", "", " builtin"};
constexpr std::array kSpaceSets{" no-spaces", " global", " shared", ""};
constexpr std::array kStorages{"global", "constant", "function", "shared", "stack", "heap"};
constexpr std::array kHomes{"", " on the host", " on device ", " symbol", " with its thread"};
constexpr std::array kAllocators{"", " by new", " by new[]", " by the runtime"};
constexpr std::array kEndings{"jump",   "branch",      "return", "exit",     "assertion",
                              "assume", "unsupported", "misuse", "mismatch", "undecided"};

template <class Names, class Enum>
const char* name_in(const Names& names, Enum value) {
  return names.at(static_cast<size_t>(value));
}

std::ostream& operator<<(std::ostream& out, const Operand& operand) {
  return out << (operand.is_register ? "r" : "") << operand.bits << ':' << unsigned{operand.width};
}

std::ostream& operator<<(std::ostream& out, const std::vector<Operand>& operands) {
  for (const Operand& operand : operands) out << ' ' << operand;
  return out;
}

std::ostream& operator<<(std::ostream& out, Home home) {
  return out << name_in(kHomes, home.kind) << (home.kind == Home::Kind::Device ? std::to_string(home.device) : "");
}

class Printer {
 public:
  explicit Printer(const Code& code) : code_(code) {}

  std::string text() {
    for (size_t at = 1; at < code_.objects.size(); ++at) print(code_.objects[at], at);
    for (size_t at = 0; at < code_.shared.size(); ++at) {
      const SharedVariable& shared = code_.shared[at];
      out_ << "shared " << at << variable(shared.variable) << ", "
           << (shared.size ? std::to_string(*shared.size) + " bytes" : "dynamic") << '\n';
    }
    for (const Function& function : code_.functions) {
      out_ << '\n'
           << (&function == &code_[code_.entry] ? "entry " : "function ") << function.name << function.parameters
           << '\n';
      for (size_t at = 0; at < function.blocks.size(); ++at) print(function.blocks[at], make_id<CodeBlockId>(at));
    }
    return out_.str();
  }

 private:
  std::string variable(VariableId id) const {
    return id == kNone<VariableId> ? "" : " `" + code_.source[id].name + "`";
  }

  void end_line(SiteId site) {
    if (site != kNone<SiteId>) out_ << "  ; " << code_.source.where(site);
    out_ << '\n';
  }

  void print(const StaticObject& object, size_t id) {
    out_ << "object " << id << ' ' << name_in(kStorages, object.storage) << variable(object.variable) << object.home;
    if (object.function != kNone<FunctionId>) {
      out_ << ' ' << code_[object.function].name << '\n';
      return;
    }
    out_ << ", " << (object.size ? std::to_string(*object.size) + " bytes" : "unbounded")
         << (object.unknown_contents && !object.pattern ? ", unknown" : "");
    if (const std::optional<Pattern>& pattern = object.pattern) {
      out_ << ", " << std::array{"any", "distinct", "rising"}[static_cast<size_t>(pattern->kind)] << " elements of "
           << unsigned{pattern->size} << " bytes from " << pattern->low << " to " << pattern->value_of(pattern->span);
    }
    out_ << '\n';
  }

  void print(const CodeBlock& block, CodeBlockId id) {
    out_ << 'b' << index(id) << ':';
    if (block.loop != kNone<LoopId> && code_[block.loop].header == id) {
      const Loop& loop = code_[block.loop];
      out_ << " loop up to b" << index(loop.end) << (loop.can_idle ? ", can idle" : "")
           << (loop.needs_two_idle_iterations ? ", spins at the second idle iteration" : "") << ", state";
      for (const Reg reg : loop.state) out_ << " r" << index(reg);
    }
    out_ << '\n';
    for (const Instruction& instruction : block.body) {
      out_ << ' ' << instruction.results << (instruction.results.empty() ? " " : " = ") << name(instruction.op);
      print_details(instruction);
      out_ << instruction.operands << variable(instruction.variable);
      end_line(instruction.site);
    }
    out_ << "  " << name_in(kEndings, block.end.kind) << block.end.operands;
    for (const Edge& edge : block.end.edges) {
      out_ << " b" << index(edge.target);
      for (const Edge::Move& move : edge.moves) out_ << '[' << move.to << " = " << move.from << ']';
    }
    if (!block.end.message.empty()) out_ << " \"" << block.end.message << '"';
    end_line(block.end.site);
  }

  void print_details(const Instruction& instruction) {
    const AccessMode& mode = instruction.access;
    switch (instruction.op) {
      case Op::Float: out_ << " #" << static_cast<unsigned>(instruction.floating.op); break;
      case Op::Position:
        out_ << ' ' << name_in(kPositions, instruction.position) << '.' << "xyz"[instruction.axis];
        break;
      case Op::Shared: out_ << " slot " << instruction.slot; break;
      case Op::SetScope: out_ << ' ' << name(mode.scope); break;
      case Op::Update: out_ << ' ' << name_in(kUpdates, instruction.update); break;
      case Op::Allocate:
        out_ << ' ' << name_in(kStorages, instruction.storage) << (instruction.zeroed ? " zeroed" : "")
             << name_in(kAllocators, instruction.allocator) << instruction.home;
        break;
      case Op::Test: out_ << (instruction.is_wait ? " waiting" : ""); break;
      case Op::Issue: out_ << " (" << traits(instruction.agent).name << ')'; break;
      case Op::Commit:
      case Op::Await: out_ << ' ' << name(instruction.queue) << name_in(kAwaited, instruction.awaited); break;
      case Op::Free: out_ << name_in(kAllocators, instruction.allocator); break;
      case Op::Barrier:
        out_ << ' ' << name_in(kParticipants, instruction.participants) << name_in(kExchanges, instruction.exchange);
        if (instruction.is_aligned) out_ << " aligned";
        break;
      default: break;
    }
    if (is_atomic(mode.order)) out_ << ' ' << name(mode.order) << ' ' << name(mode.scope);
    if (instruction.op == Op::CompareExchange)
      out_ << (mode.weak ? " weak" : "") << " else " << name(mode.failure_order);
    if (mode.is_unrestricted) out_ << " unrestricted";
    if (mode.is_volatile) out_ << " volatile";
    if (mode.is_non_coherent) out_ << " non-coherent";
    if (mode.stays_in_space) out_ << " own-space";
    if (mode.by_any_lane) out_ << " any-lane";
    out_ << name_in(kBarrierUses, mode.barrier_use);
    if (mode.alignment > 1) out_ << " align " << mode.alignment;
    out_ << name_in(kSpaceSets, mode.spaces);
  }

  const Code& code_;
  std::ostringstream out_;
};

}  // namespace

std::string to_text(const Code& code) { return Printer(code).text(); }

}  // namespace gpubmc
