#include "encoder/program/print.hpp"

#include <algorithm>
#include <ostream>
#include <sstream>
#include <utility>

namespace gpubmc::encoder {
namespace {

// Each in the order of its enumeration.
constexpr std::array kEndings{"runs on",
                              "exits",
                              "spins",
                              "waits at a barrier for ever",
                              "waits at a join for ever",
                              "reaches a bound",
                              "fails an assumption",
                              "fails an assertion",
                              "faults",
                              "is unsupported",
                              "misuses a collective",
                              "is undecided"};
constexpr std::array kLinkSpaces{" (no hb)", " (global)", " (shared)", ""};

std::ostream& operator<<(std::ostream& out, NodeId id) { return out << 'n' << index(id); }

std::ostream& operator<<(std::ostream& out, const std::vector<NodeId>& nodes) {
  for (const NodeId node : nodes) out << ' ' << node;
  return out;
}

class Printer {
 public:
  Printer(const Program& program, std::ostream& out)
      : program_(program), out_(out), is_defined_(program.terms->size()) {}

  void run() {
    out_ << "program: " << program_.accesses << " accesses unrolled, "
         << std::ranges::count(program_.nodes, Node::Kind::Access, &Node::kind) << " left to the solver\n";
    std::vector<std::vector<const Link*>> entering(program_.nodes.size());
    for (const Link& link : program_.links) entering[index(link.to)].push_back(&link);
    for (size_t at = 0; at < program_.nodes.size(); ++at) print(make_id<NodeId>(at), entering[at]);
    for (const Stop& stop : program_.stops) {
      line_ << "thread " << index(stop.thread) << ' ' << kEndings.at(static_cast<size_t>(stop.ending))
            << condition(stop.guard);
      end_line(stop.site);
    }
    print(program_.derived);
    out_ << '\n';
  }

 private:
  // Terms are shared, so each is defined on a line of its own, before the first line that uses it.
  std::string text(Term term) {
    if (term.is_constant())
      return term.width == 1 ? (term == kTrue ? "true" : "false") : std::to_string(to_signed(term.addend, term.width));
    define(term);
    std::string base = "t" + std::to_string(index(term.node));
    if (term.addend == 0) return base;
    const int64_t addend = to_signed(term.addend, term.width);
    return term.width == 1 ? "!" + base : base + (addend > 0 ? "+" : "") + std::to_string(addend);
  }

  // A deferred term is not built for this, which would change the ids of all later ones.
  void define(Term root) {
    Terms& terms = *program_.terms;
    const auto is_done = [&](Term term) {
      if (!is_defined_[index(term.node)] && terms[term].kind == TermNode::Kind::Deferred) write_definition(term);
      return static_cast<bool>(is_defined_[index(term.node)]);
    };
    bottom_up(terms, root, is_done, [&](Term term) { write_definition(term); });
  }

  void write_definition(Term term) {
    const TermNode& node = (*program_.terms)[term];
    is_defined_[index(term.node)] = true;
    out_ << "  t" << index(term.node) << ':' << unsigned{node.width} << " = ";
    switch (node.kind) {
      case TermNode::Kind::Variable:
        out_ << "any";
        if (node.arguments[0].addend != mask_of(node.width)) out_ << " up to " << node.arguments[0].addend;
        out_ << '\n';
        return;
      case TermNode::Kind::Operation: out_ << name(node.op); break;
      case TermNode::Kind::Extract: out_ << "bits from " << node.payload << " of"; break;
      case TermNode::Kind::Concat: out_ << "concat"; break;
      case TermNode::Kind::Initial:
        out_ << "initial contents of " << object(make_id<ObjectId>(node.payload)) << " at";
        break;
      case TermNode::Kind::Deferred: out_ << "a read of memory, spelt out only if the solver needs it"; break;
    }
    if (node.is(Op::Float)) out_ << " #" << static_cast<unsigned>(node.floating().op);
    for (const Term argument : node.arguments) {
      if (argument.exists()) out_ << ' ' << text(argument);
    }
    out_ << '\n';
  }

  std::string condition(Term guard) { return guard == kTrue ? "" : " if " + text(guard); }

  std::string object(ObjectId id) const {
    const auto found = program_.variables.find(id);
    const bool has_name = found != program_.variables.end() && found->second != kNone<VariableId>;
    return "object " + std::to_string(index(id)) +
           (has_name ? " `" + (*program_.source)[found->second].name + "`" : "");
  }

  void end_line(SiteId site = kNone<SiteId>) {
    out_ << line_.str() << (site == kNone<SiteId> ? "" : "  ; " + program_.source->where(site)) << '\n';
    line_.str("");
  }

  void print(NodeId id, const std::vector<const Link*>& links) {
    const Node& node = program_[id];
    line_ << id << ": ";
    if (node.instruction == nullptr) {
      line_ << (node.kind == Node::Kind::SyncPoint ? "sync point" : "bridge");
    } else {
      line_ << "thread " << index(node.thread) << ' ' << (node.kind == Node::Kind::Settled ? "settled " : "")
            << name(node.instruction->op);
      if (node.is_atomic()) line_ << ' ' << name(node.order()) << ' ' << name(node.scope);
    }
    if (node.kind == Node::Kind::Access || node.kind == Node::Kind::Free) line_ << ' ' << object(node.object);
    if (node.kind == Node::Kind::Access)
      line_ << " at " << text(node.extent.offset) << " size " << unsigned{node.extent.size};
    line_ << condition(node.guard);
    if (node.loaded.exists()) line_ << ", reads " << text(node.loaded);
    if (node.may_write()) {
      line_ << ", writes " << (node.is_silent ? "back " : "")
            << (node.stored.exists() ? text(node.stored) : "an unused value");
      if (node.writes != node.guard) line_ << condition(node.writes);
    }
    for (const char* word = ", after "; const Link* link : links) {
      line_ << std::exchange(word, " and ") << link->from << kLinkSpaces.at(static_cast<size_t>(link->spaces))
            << condition(link->guard);
    }
    end_line(node.instruction == nullptr ? kNone<SiteId> : node.instruction->site);
  }

  void print(const DerivedFacts& derived) {
    for (const SymmetryOrder& order : derived.symmetry_orders) out_ << "ordered by symmetry:" << order.writes << '\n';
    for (const Counter& counter : derived.counters) {
      line_ << "counter:";
      for (size_t at = 0; at < counter.updates.size(); ++at)
        line_ << ' ' << counter.updates[at] << " at " << text(counter.positions[at]);
      end_line();
    }
    for (const auto& [writes, never_made] : derived.forced_coherence)
      out_ << "forced coherence order:" << writes << (never_made.empty() ? "" : ", never") << never_made << '\n';
    for (const std::vector<NodeId>& additions : derived.monotone_updates)
      out_ << "monotone updates:" << additions << '\n';
  }

  const Program& program_;
  std::ostream& out_;
  std::ostringstream line_;
  std::vector<bool> is_defined_;  // by term
};

}  // namespace

void print(const Program& program, std::ostream& out) { Printer(program, out).run(); }

}  // namespace gpubmc::encoder
