#include "encoder/reduce/canonical_form.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace gpubmc::encoder {
namespace {

// Initial contents that one thread reads and that no other term overlaps are as free as a variable of that thread.
std::vector<std::pair<TermId, ThreadId>> private_inputs(const Program& program) {
  if (program.inputs.empty()) return {};
  const Terms& terms = *program.terms;
  std::map<uint32_t, std::vector<ByteRange>> read;  // by object
  std::set<uint32_t> entangled;
  for (size_t at = 1; at < terms.size(); ++at) {
    const TermNode& node = terms[Term{0, make_id<TermId>(at)}];
    if (node.kind != TermNode::Kind::Initial) continue;
    if (node.reads_pattern()) entangled.insert(node.payload);
    const Term offset = node.arguments[0];
    read[node.payload].push_back(offset.is_constant()
                                     ? concrete_extent(static_cast<int64_t>(offset.addend), node.width / 8).range
                                     : ByteRange::everything());
  }
  for (const auto& [object, contents] : program.initial) entangled.insert(index(object));
  for (auto& [object, ranges] : read) {
    std::ranges::sort(ranges, {}, &ByteRange::first);
    if (std::ranges::adjacent_find(ranges, &ByteRange::meets) != ranges.end()) entangled.insert(object);
  }
  std::unordered_map<TermId, ThreadId> readers;
  for (const auto& [input, thread] : program.inputs) {
    if (ThreadId& reader = readers.try_emplace(input, thread).first->second; reader != thread) reader = kNone<ThreadId>;
  }
  std::vector<std::pair<TermId, ThreadId>> found;
  for (const auto& [input, thread] : program.inputs) {
    const bool is_own = std::exchange(readers.at(input), kNone<ThreadId>) == thread;
    if (is_own && !entangled.contains(terms[Term{0, input}].payload)) found.emplace_back(input, thread);
  }
  return found;
}

}  // namespace

CanonicalForm::CanonicalForm(const Program& program, const Options& options, const NodesByThread& threads)
    : program_(program), options_(options), terms_(*program.terms), threads_(threads), ordinals_(program.nodes.size()) {
  for (const auto& [thread, nodes] : threads) {
    for (uint32_t at = 0; at < nodes.size(); ++at) ordinals_[index(nodes[at])] = at;
  }
  std::unordered_map<ThreadId, uint32_t> counts;
  for (const auto& [variable, thread] : program.owners) owners_[variable] = {thread, counts[thread]++};
  for (const auto& [input, thread] : private_inputs(program)) owners_[input] = {thread, counts[thread]++};
  for (const Node& node : program.nodes) {
    if (!node.is_atomic()) continue;
    scopes_.add(node.scope, node.place);
    has_seq_cst_access_ |= node.kind != Node::Kind::Fence &&
                           (node.order() == Order::SeqCst || node.instruction->access.failure_order == Order::SeqCst);
  }
  blocks_matter_ = std::ranges::find(program.stops, Ending::AtBarrier, &Stop::ending) != program.stops.end();
  shapes_.resize(program.nodes.size());
  links_.resize(program.nodes.size());
  for (const Link& link : program.links) links_[index(link.to)].push_back(&link);
}

// A thread's place matters only as far as some scope can tell places apart.
Label CanonicalForm::shape(NodeId id) {
  Label& known_shape = shapes_[index(id)];
  if (known_shape != Labels::kEmpty) return known_shape;
  const Node& node = program_[id];
  const AccessMode& mode = node.instruction->access;
  const Scope narrowest = scopes_.narrowest();
  const Place place = scopes_.all_inclusive()
                          ? Place{}
                          : Place{node.place.device, narrowest < Scope::Device ? node.place.block : 0,
                                  narrowest < Scope::Block ? node.place.warp : 0};
  known_shape = labels_.tuple(Tag::Shape, node.kind, node.instruction->op, mode.order, mode.failure_order, mode.spaces,
                              mode.is_reduction, mode.is_non_coherent, mode.stays_in_space, node.scope, place.device,
                              place.block, place.warp, node.object, node.extent.size, node.observed,
                              node.extent.offset.is_constant() ? node.extent.offset.addend : 0,
                              options_.all_findings ? node.instruction->site : SiteId{});
  return known_shape;
}

Label CanonicalForm::shape(const std::vector<NodeId>& nodes) {
  Label whole = Labels::kEmpty;
  for (const NodeId node : nodes) whole = labels_.tuple(Tag::Shapes, whole, shape(node));
  return whole;
}

std::optional<Label> CanonicalForm::under(const Renaming& renaming) {
  renaming_ = &renaming;
  term_labels_.assign(terms_.size(), {});
  is_opaque_ = false;
  std::vector<Label> parts;
  add_nodes(parts);
  add_stops(parts);
  if (is_opaque_) return std::nullopt;
  std::ranges::sort(parts);
  Label whole = Labels::kEmpty;
  for (const Label part : parts) whole = labels_.tuple(Tag::Whole, whole, part);
  return whole;
}

ThreadId CanonicalForm::renamed(ThreadId thread) const {
  const auto found = renaming_->find(thread);
  return found == renaming_->end() ? thread : found->second;
}

size_t CanonicalForm::ordinal_at(const Stop& stop, NodeId node) const {
  const auto own = threads_.find(stop.thread);
  return own == threads_.end() ? 0 : std::ranges::lower_bound(own->second, node) - own->second.begin();
}

// A thread's node is named by the thread and its ordinal there. A node of no thread has no name that survives renaming,
// so it stands for the multiset of the named nodes before it.
void CanonicalForm::add_nodes(std::vector<Label>& parts) {
  std::vector<Label> passed_on(program_.nodes.size());
  for (size_t at = 0; at < program_.nodes.size(); ++at) {
    const Node& node = program_.nodes[at];
    Label past = Labels::kEmpty;
    bool follows_own = true;
    for (const Link* link : links_[at]) {
      Label before = passed_on[index(link->from)];
      const bool is_plain = link->guard == kTrue && link->spaces == Spaces::All;
      if (before != Labels::kEmpty && !is_plain)
        before =
            labels_.singleton(labels_.tuple(Tag::Link, before, label(link->guard), link->spaces, link->awaits_exit));
      past = labels_.sum(past, before);
      follows_own = follows_own && program_[link->from].thread == node.thread;
    }
    if (node.thread == kNone<ThreadId>) {
      passed_on[at] = past;
      continue;
    }
    passed_on[at] = labels_.singleton(labels_.tuple(Tag::Name, renamed(node.thread), ordinals_[at]));
    // To seq_cst, a barrier or a launch between two accesses is an event whatever it orders, which the multiset does
    // not show. Such a node keeps its thread's old name, so that no renaming of that thread matches.
    const bool is_unique = has_seq_cst_access_ && !follows_own && ordinals_[at] != 0;
    parts.push_back(labels_.tuple(Tag::Node, passed_on[at], past, shape(make_id<NodeId>(at)), label(node.guard),
                                  label(node.writes), label(node.loaded), label(node.stored), label(node.extent.offset),
                                  is_unique ? node.thread : kNone<ThreadId>));
  }
}

void CanonicalForm::add_stops(std::vector<Label>& parts) {
  for (const Stop& stop : program_.stops) {
    // A join that waits for ever is a finding only as part of a cycle.
    if (stop.ending == Ending::Joining && !program_.joins_can_cycle) continue;
    parts.push_back(labels_.tuple(Tag::Stop, renamed(stop.thread), stop.ending, label(stop.guard),
                                  label(stop.by_chance), stop.participants,
                                  stop.ending == Ending::AtBarrier ? stop.instance : Instance{},
                                  blocks_matter_ ? stop.block : ThreadId{}, ordinal_at(stop, stop.first_node),
                                  ordinal_at(stop, stop.end_node), options_.all_findings ? stop.site : SiteId{}));
  }
}

Label CanonicalForm::label(Term term) {
  const auto is_done = [&](Term part) {
    if (terms_[part].kind != TermNode::Kind::Deferred) return term_labels_[index(part.node)].whole != Labels::kEmpty;
    is_opaque_ = true;
    return true;
  };
  bottom_up(terms_, term, is_done, [&](Term part) { term_labels_[index(part.node)] = compute(part); });
  return known(term);
}

Label CanonicalForm::known(Term term) {
  const Label base = term_labels_[index(term.node)].whole;
  if (!term.exists() || (!term.is_constant() && term.addend == 0)) return base;
  return labels_.tuple(Tag::Term, uint64_t{base} << 8 | term.width, term.addend);
}

CanonicalForm::TermLabels CanonicalForm::compute(Term term) {
  const TermNode& node = terms_[term];
  const auto [a, b, c] = node.arguments;
  const bool is_variable = node.kind == TermNode::Kind::Variable;
  if (const auto owner = owners_.find(term.node); owner != owners_.end()) {
    const auto [thread, number] = owner->second;
    return {
        labels_.tuple(Tag::OwnVariable, renamed(thread), number, node.kind, node.width, is_variable ? a.addend : 0)};
  }
  if (is_variable) return {labels_.tuple(Tag::FreeVariable, term.node)};
  if (node.is(Op::Add) || (node.is(Op::And) && node.width == 1)) {
    const auto flattened = [&](Term operand) {
      const bool is_nested = !operand.is_constant() && operand.addend == 0 && terms_[operand].is(node.op);
      return is_nested ? term_labels_[index(operand.node)].operands : labels_.singleton(known(operand));
    };
    const Label operands = labels_.sum(flattened(a), flattened(b));
    return {labels_.tuple(Tag::Flattened, node.op, operands), operands};
  }
  std::array operands{known(a), known(b), known(c)};
  const bool commutes = node.is(Op::Mul) || node.is(Op::And) || node.is(Op::Or) || node.is(Op::Xor) || node.is(Op::Eq);
  if (commutes && operands[1] < operands[0]) std::swap(operands[0], operands[1]);
  return {labels_.tuple(Tag::Operation, node.kind, node.op, node.payload, node.width, operands[0], operands[1],
                        operands[2])};
}

}  // namespace gpubmc::encoder
