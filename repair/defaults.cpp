// The edit sites of atomic operations that name no order, and so are seq_cst. They have no token to replace, so an
// argument is added to weaken them.
#include <algorithm>

#include "repair/collector.hpp"

namespace gpubmc::repair {
namespace {

// How many arguments come before the order.
std::optional<size_t> operand_count(std::string_view name) {
  if (name == "load" || name == "test_and_set" || name == "clear") return 0;
  if (name == "store" || name == "exchange" || name.starts_with("fetch_")) return 1;
  return name.starts_with("compare_exchange_") ? std::optional<size_t>(2) : std::nullopt;
}

size_t argument_count(const Tokens& tokens, size_t open) {
  size_t count = tokens[open].partner == open + 1 ? 0 : 1;
  for (size_t at = open + 1; at < tokens[open].partner; ++at) {
    if (tokens[at].text == ",") ++count;
    if (tokens[at].partner > at && tokens[at].partner != kNowhere) at = tokens[at].partner;
  }
  return count;
}

void add_default(EditSiteCollector& collector, const Spot& spot, const std::vector<Operation>& operations) {
  const File& file = collector.sources[spot.file];
  const Tokens& tokens = file.statements.tokens;
  const size_t first = tokens.at_offset(spot.offset);
  const size_t open = arguments_of_call(tokens, first);
  if (open == kNowhere) return;
  std::string_view name = tokens[open - 1].text;
  const bool is_member = tokens[first - 1].is_one_of({".", "->"});
  if (!is_member && (!name.starts_with("atomic_") || name.ends_with("_explicit"))) return;
  if (!is_member) name.remove_prefix(name.starts_with("atomic_flag_") ? 12 : 7);
  const size_t arguments = argument_count(tokens, open);
  if (operand_count(name) != arguments - (is_member ? 0 : 1)) return;

  const size_t close = tokens[tokens[open].partner].begin;
  EditSite edit_site{.kind = EditKind::Order,
                     .origins = {{spot.file, spot.offset, file.text.slice(spot.offset, close + 1)}}};
  for (const auto& [slot, instruction, block, depth, on_host] : operations) {
    if (!is_access(instruction->op) || !is_atomic(instruction->access.order)) continue;
    if (instruction->access.order != Order::SeqCst) return;
    edit_site.targets.push_back(
        {slot, static_cast<unsigned>(instruction->op == Op::CompareExchange ? kOrder | kFailureOrder : kOrder)});
  }
  if (edit_site.targets.empty()) return;
  const Language language = collector.sources.language();
  const std::string prefix = language == Language::C || language == Language::OpenCl ? "memory_order_"
                             : file.mentions("cuda/")                                ? "cuda::std::memory_order_"
                                                                                     : "std::memory_order_";
  edit_site.settings.push_back({{Order::SeqCst}, weight_of(Order::SeqCst)});
  for (const Order order : {Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel}) {
    if (!admits(collector.candidates.slot(edit_site.targets[0].slot), kOrder, order)) continue;
    std::string added = (arguments == 0 ? "" : ", ") + prefix + std::string(gpubmc::name(order));
    if (!is_member && name.starts_with("compare")) added += ", " + prefix + (acquires(order) ? "acquire" : "relaxed");
    const size_t name_end = tokens[open - 1].end();
    const std::string suffix = is_member ? "" : "_explicit";
    edit_site.settings.push_back(
        {{order},
         weight_of(order),
         {{spot.file, name_end, name_end, 0, suffix}, {spot.file, close, close, 0, added}},
         file.text.slice(spot.offset, name_end).append(suffix).append(file.text.slice(name_end, close)) + added + ")"});
  }
  collector.add(std::move(edit_site));
}

}  // namespace

void add_defaults(EditSiteCollector& collector) {
  for (const auto& [spot, operations] : collector.operations) add_default(collector, spot, operations);
}

}  // namespace gpubmc::repair
