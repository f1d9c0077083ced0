#include "encoder/program/delinearise.hpp"

#include <algorithm>
#include <numeric>

namespace gpubmc::encoder {
namespace {

constexpr int64_t kRowLength = int64_t{1} << 31;

// factor * unknown + constant, over the integers. Each part is below kRowLength, so that nothing here overflows.
struct Linear {
  Term unknown;
  Facts range;
  int64_t factor = 1;
  int64_t constant = 0;
};

bool is_small(int64_t value) { return -kRowLength < value && value < kRowLength; }

std::optional<Linear> linear(const Terms& terms, Term term, Term guard) {
  const TermNode& node = terms[term];
  const bool scales = node.is(Op::Mul) && node.arguments[1].is_constant();
  const int64_t scale = scales ? to_signed(node.arguments[1].addend, term.width) : 1;
  const int64_t addend = to_signed(term.addend, term.width);
  std::optional<Linear> form = scales || node.is(Op::ZExt) || node.is(Op::SExt)
                                   ? linear(terms, node.arguments[0], guard)
                                   : Linear{term.base(), terms.facts(term.base(), guard)};
  if (!form || scale <= 0 ||
      !std::ranges::all_of(std::array{scale, addend, form->range.low, form->range.high}, is_small))
    return std::nullopt;
  if (node.is(Op::ZExt) && form->factor * form->range.low + form->constant < 0) return std::nullopt;
  form->factor *= scale;
  form->constant = form->constant * scale + addend;
  if (!is_small(form->factor) || !is_small(form->constant)) return std::nullopt;
  const Facts any = Facts::any(term.width);
  const bool fits = any.low <= form->factor * form->range.low + form->constant &&
                    form->factor * form->range.high + form->constant <= any.high;
  return fits ? form : std::nullopt;
}

// A row is `unit * (unknown + shift)` bytes long.
struct Matrix {
  Term unknown;
  int64_t unit = 0;
  int64_t shift = INT64_MAX;
  bool has_rows = false;
};

}  // namespace

std::unordered_map<NodeId, RowPlace> places_in_rows(const Program& program) {
  const Terms& terms = *program.terms;
  std::map<ObjectId, Matrix> matrices;
  std::unordered_map<size_t, Linear> forms;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    if (node.kind != Node::Kind::Access || node.extent.offset.is_constant()) continue;
    const std::optional<Linear> form = linear(terms, node.extent.offset, node.guard);
    if (!form || form->constant < 0) continue;
    Matrix& matrix = matrices.try_emplace(node.object, Matrix{form->unknown}).first->second;
    if (matrix.unknown != form->unknown) continue;
    matrix.has_rows = matrix.has_rows || (matrix.unit != 0 && matrix.unit != form->factor);
    matrix.unit = std::gcd(matrix.unit, form->factor);
    matrix.shift = std::min(matrix.shift, form->constant / form->factor);
    forms.emplace(at, *form);
  }
  std::unordered_map<NodeId, RowPlace> places;
  for (size_t at = 0; at < program.nodes.size() && !forms.empty(); ++at) {
    const Node& node = program.nodes[at];
    const auto found = node.kind == Node::Kind::Access ? matrices.find(node.object) : matrices.end();
    if (found == matrices.end() || !found->second.has_rows) continue;
    const Matrix& matrix = found->second;
    if (node.extent.offset.is_constant())
      forms[at] = {matrix.unknown, terms.facts(matrix.unknown, node.guard), 0,
                   to_signed(node.extent.offset.addend, 64)};
    const auto form = forms.find(at);
    if (form == forms.end() || !is_small(form->second.range.low) || !is_small(form->second.constant)) continue;
    const int64_t column = form->second.constant - form->second.factor * matrix.shift;
    const int64_t shortest_row = std::min(matrix.unit * (form->second.range.low + matrix.shift), kRowLength);
    if (column >= 0 && column + node.extent.size <= shortest_row)
      places[make_id<NodeId>(at)] = {matrix.unknown, form->second.factor / matrix.unit * kRowLength + column};
  }
  return places;
}

}  // namespace gpubmc::encoder
