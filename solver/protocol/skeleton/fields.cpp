#include "solver/protocol/skeleton/fields.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "solver/protocol/skeleton/demand.hpp"

namespace gpubmc::protocol {
namespace {

using encoder::Node;

// The accesses of each word, by object and offset.
using Words = std::map<std::pair<ObjectId, uint64_t>, std::vector<size_t>>;

bool adds_constant(const Node& node) {
  return node.instruction->op == Op::Update && node.loaded.exists() && node.stored.base() == node.loaded;
}

// Those in objects whose words are all at constant addresses.
Words fixed_words(const encoder::Program& program, const Roles& roles) {
  Words words;
  std::set<ObjectId> has_moving;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (roles.of_nodes[at].role != Role::Word) continue;
    if (!node.extent.offset.is_constant()) has_moving.insert(node.object);
    words[{node.object, node.extent.offset.addend}].push_back(at);
  }
  std::erase_if(words, [&](const auto& word) { return has_moving.contains(word.first.first); });
  return words;
}

// Those whose accesses are all strong, and only add constants.
Words counters_of(const encoder::Program& program, const Roles& roles) {
  Words words = fixed_words(program, roles);
  std::erase_if(words, [&](const auto& word) {
    std::set<uint64_t> amounts;
    for (const size_t at : word.second) {
      const Node& node = program.nodes[at];
      if (!roles.of_nodes[at].is_strong || (node.may_write() && !adds_constant(node))) return true;
      if (node.may_write() && node.stored.addend != 0) amounts.insert(node.stored.addend);
    }
    return amounts.size() < 2;
  });
  return words;
}

// With all that is stored to words, but for these.
Demand demand_beside(const encoder::Program& program, const Roles& roles, const Words& words) {
  Demand demand(program);
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (roles.of_nodes[at].role == Role::Word && !adds_constant(node) &&
        !words.contains({node.object, node.extent.offset.addend}))
      demand.add(node.stored);
  }
  return demand;
}

}  // namespace

std::optional<Roles> with_fields(const encoder::Program& program, const Roles& roles) {
  const auto words = counters_of(program, roles);
  if (words.empty()) return std::nullopt;
  const Demand demand = demand_beside(program, roles, words);
  const auto added_by = [&](size_t at) { return program.nodes[at].may_write() ? program.nodes[at].stored.addend : 0; };
  const auto used_by = [&](size_t at) { return added_by(at) | demand[program.nodes[at].loaded]; };
  std::optional<Roles> split;
  for (const auto& [place, nodes] : words) {
    // The widest low field leaves the most room before a carry.
    for (unsigned width = 8 * program.nodes[nodes[0]].extent.size; --width > 0;) {
      const uint64_t low = mask_of(width);
      const auto adds_to = [&](uint64_t field) {
        return std::ranges::any_of(nodes, [&](size_t at) { return (added_by(at) & field) != 0; });
      };
      const auto uses_both = [&](size_t at) { return (used_by(at) & low) != 0 && (used_by(at) & ~low) != 0; };
      if (!adds_to(low) || !adds_to(~low) || std::ranges::any_of(nodes, uses_both)) continue;
      if (!split) split = roles;
      for (const size_t at : nodes) split->of_nodes[at].field = (used_by(at) & ~low) != 0 ? ~low : low;
      break;
    }
  }
  return split;
}

std::optional<Roles> without_unread_bits(const encoder::Program& program, const Roles& roles) {
  Words words = fixed_words(program, roles);
  std::erase_if(words, [&](const auto& word) {
    return std::ranges::none_of(word.second, [&](size_t at) { return adds_constant(program.nodes[at]); });
  });
  if (words.empty()) return std::nullopt;
  Demand demand = demand_beside(program, roles, words);
  std::map<Words::key_type, uint64_t> read;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [place, nodes] : words) {
      uint64_t bits = 0;
      for (const size_t at : nodes) bits |= up_to_highest(demand[program.nodes[at].loaded]);
      if (std::exchange(read[place], bits) == bits) continue;
      has_grown = true;
      for (const size_t at : nodes) demand.add(program.nodes[at].stored, bits);
    }
  }
  std::optional<Roles> narrowed;
  for (const auto& [place, nodes] : words) {
    uint64_t total = 0;
    for (const size_t at : nodes) total += adds_constant(program.nodes[at]) ? program.nodes[at].stored.addend : 0;
    const uint64_t all = mask_of(8 * program.nodes[nodes[0]].extent.size);
    if (read[place] == 0 || (total & all) <= read[place]) continue;
    if (!narrowed) narrowed = roles;
    for (const size_t at : nodes) narrowed->of_nodes[at].kept_bits = read[place];
  }
  return narrowed;
}

}  // namespace gpubmc::protocol
