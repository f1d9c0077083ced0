#include "scan/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scan/host_path.hpp"

namespace gpubmc::scan {
namespace {

// The product of the sizes stays below this, so that an index of 32 bits has room.
constexpr unsigned kBitsOfAllSizes = 28;
constexpr unsigned kBitsOfLongSize = 33;
constexpr size_t kLargestExpression = 60;
constexpr size_t kMostPreconditions = 12;
constexpr uint64_t kMostBlocksAlongYOrZ = 65535;

// An input as the launch shows it.
struct Open {
  std::string name;
  bool is_signed = false;
  unsigned width = 0;
  uint64_t least = 1;
  uint64_t most = 0;
};

struct Expression {
  std::string text;
  bool is_signed = true;
  unsigned width = 32;
};

std::string type_name(bool is_signed, unsigned width) {
  if (width == 32) return is_signed ? "int" : "unsigned";
  return std::string(is_signed ? "" : "unsigned ") + "long";
}

class Widening {
 public:
  Widening(const Sample& sample, const Preconditions& preconditions, const Inputs& inputs)
      : sample_(sample),
        launch_(sample.launch()),
        terms_(sample.trace->terms),
        inputs_(inputs),
        preconditions_(preconditions) {}

  bool choose_open_inputs() {
    const Roles roles = roles_in(sample_, inputs_);
    for (const InputId stride : roles.written_strides) {
      if (preconditions_.domain_of(stride).floor == kNone<InputId>) return false;
      offer(stride);
    }
    for (const InputId size : roles.sizes) offer(size);
    for (const Scalar size : launch_.block) fix(size);
    if (launch_.shared_bytes) fix(*launch_.shared_bytes);
    for (const InputId index : sample_.trace->indices) open_.erase(index);
    const auto is_open = [&](InputId input) { return open_.contains(input); };
    for (size_t before = 0; before != open_.size();) {
      before = open_.size();
      path_ = host_path(sample_, inputs_, is_open);
      for (const Scalar value : dependents()) {
        if (!is_expressible(value.term)) fix(value);
      }
      const auto pinned = std::ranges::find_if(open_, [&](const auto& entry) { return is_pinned(entry.first); });
      if (pinned != open_.end()) open_.erase(pinned);
    }
    if (open_.empty() || !std::ranges::all_of(roles.written_strides, is_open)) return false;
    double fixed = 1;
    auto threads_of_unit = static_cast<double>(launch_.blocks() * launch_.block_threads());
    for (const InputId size : roles.sizes) {
      const auto value = static_cast<double>(std::max<uint64_t>(inputs_.value(size, sample_.assignment), 1));
      is_open(size) ? threads_of_unit /= value : fixed *= value;
    }
    const auto taken = static_cast<unsigned>(
        std::min<double>(std::ceil(std::log2(std::max(fixed, threads_of_unit))), kBitsOfAllSizes));
    const size_t bits = (kBitsOfAllSizes - taken) / std::max<size_t>(open_.size() - roles.written_strides.size(), 1);
    for (auto& [input, open] : open_) {
      const Domain domain = preconditions_.domain_of(input);
      const uint64_t now = inputs_.value(input, sample_.assignment);
      open.least = std::max(domain.least, domain.multiple);
      open.most = std::min(std::max(now, uint64_t{1} << bits), domain.most);
      if (open.name == "gridDim.y" || open.name == "gridDim.z") open.most = std::min(open.most, kMostBlocksAlongYOrZ);
    }
    return true;
  }

  bool go_beyond_32_bits() {
    auto& [input, open] = *open_.begin();
    if (open_.size() != 1 || open.width != 64 || inputs_[input].width != 64 ||
        preconditions_.domain_of(input).most != UINT64_MAX)
      return false;
    open.most = uint64_t{1} << kBitsOfLongSize;
    most_blocks_ = INT32_MAX;
    return true;
  }

  std::optional<RangedLaunch> write(const Trials& trials) {
    RangedLaunch ranged{options_for(trials.instance_of(sample_), sample_, trials.premises())};
    std::vector<std::string> ranges;
    for (const auto& [input, open] : open_) {
      ranged.inputs[open.name] = input;
      ranges.push_back(fmt::format("{} in {}..{}", open.name, open.least, open.most));
      require_domain(input, open);
    }
    *(std::ranges::find(ranged.options, "--grid") + 1) = grid_text();
    for (const Argument& argument : launch_.arguments) {
      const auto given = std::ranges::find_if(
          ranged.options, [&](const std::string& word) { return word.starts_with(argument.name + "="); });
      if (given == ranged.options.end()) continue;
      const std::optional<std::string> text = argument_text(argument, given->substr(argument.name.size() + 1));
      if (!text) return std::nullopt;
      *given = argument.name + "=" + *text;
    }
    const auto restricts = [&](const Constraint& branch) { return depends(branch.condition); };
    for (const Constraint& branch : path_.kept) {
      if (restricts(branch))
        require(fmt::format(fmt::runtime(branch.holds ? "{}" : "!{}"), expression(branch.condition).text));
    }
    if (required_.size() > kMostPreconditions) return std::nullopt;
    for (const std::string& text : required_) ranged.options.insert(ranged.options.end(), {"--assume", text});
    ranged.description =
        fmt::format("{} for all {}{}", trials.instance_of(sample_), fmt::join(ranges, ", "),
                    std::ranges::any_of(path_.kept, restricts) ? " that take one path through the host code" : "");
    ranged.may_exceed_host = std::ranges::any_of(path_.left_out, restricts);
    return ranged;
  }

 private:
  // Whether the host's path allows no value near the sample's, even if the other open inputs follow.
  bool is_pinned(InputId input) const {
    const uint64_t now = inputs_.value(input, sample_.assignment);
    const Freedom follows = [&](InputId other) { return other != input && open_.contains(other); };
    Constraints constraints(terms_, inputs_);
    return std::ranges::none_of(std::array{now * 2, now / 2, now + 1, now - 1}, [&](uint64_t value) {
      Assignment changed = sample_.assignment;
      changed[input] = value;
      return value != now && constraints.repair(path_.kept, changed, follows).has_value();
    });
  }

  void offer(InputId input) {
    if (preconditions_.domain_of(input).is_power_of_two) return;
    for (const Argument& argument : launch_.arguments) {
      const bool is_integer = argument.kind == Argument::Kind::Signed || argument.kind == Argument::Kind::Unsigned;
      if (is_integer && argument.width >= 32 && terms_.plain_input(argument.value) == input)
        open_.try_emplace(input, Open{argument.name, argument.kind == Argument::Kind::Signed, argument.width});
    }
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (terms_.plain_input(launch_.grid[axis]) == input) open_.try_emplace(input, Open{grid_name(axis), false, 32});
    }
  }

  static std::string grid_name(unsigned axis) { return std::string("gridDim.") + "xyz"[axis]; }

  void fix(Scalar value) {
    for (const InputId input : terms_.inputs_of(value)) open_.erase(input);
  }

  std::vector<Scalar> dependents() const {
    std::vector<Scalar> values(launch_.grid.begin(), launch_.grid.end());
    for (const Argument& argument : launch_.arguments) {
      if (argument.kind != Argument::Kind::Float) values.push_back(argument.value);
    }
    for (const Constraint& branch : path_.kept) values.push_back({0, branch.condition});
    return values;
  }

  bool depends(TermId id) const {
    return std::ranges::any_of(terms_.inputs_of({0, id}), [&](InputId input) { return open_.contains(input); });
  }

  bool is_expressible(TermId root) const {
    const std::vector<TermId> cone = terms_.cone(root);
    if (cone.size() > kLargestExpression) return !depends(root);
    return std::ranges::none_of(cone, [&](TermId id) {
      const Term& term = terms_[id];
      const bool is_plain = term.kind == Term::Kind::Input || term.kind == Term::Kind::Operation ||
                            (term.kind == Term::Kind::Extract && term.detail == 0);
      return (!is_plain || (term.width != 1 && term.width != 32 && term.width != 64)) && depends(id);
    });
  }

  static Expression cast(const Expression& value, bool is_signed, unsigned width) {
    if (value.is_signed == is_signed && value.width == width) return value;
    return {fmt::format("({}){}", type_name(is_signed, width), value.text), is_signed, width};
  }

  Expression operation(const Term& term) const {
    static const std::map<Op, const char*> symbols{{Op::Add, "+"},   {Op::Sub, "-"},  {Op::Mul, "*"},  {Op::UDiv, "/"},
                                                   {Op::SDiv, "/"},  {Op::URem, "%"}, {Op::SRem, "%"}, {Op::And, "&"},
                                                   {Op::Or, "|"},    {Op::Xor, "^"},  {Op::Shl, "<<"}, {Op::LShr, ">>"},
                                                   {Op::AShr, ">>"}, {Op::Eq, "=="},  {Op::Ne, "!="},  {Op::Ult, "<"},
                                                   {Op::Ule, "<="},  {Op::Slt, "<"},  {Op::Sle, "<="}};
    const unsigned width = std::max<unsigned>(term.width, 32);
    Expression a = expression(term.operands[0]);
    if (term.op == Op::ZExt || term.op == Op::SExt) return cast(cast(a, term.op == Op::SExt, a.width), true, width);
    Expression b = expression(term.operands[1]);
    if (term.op == Op::Select)
      return {
          fmt::format("({} ? {} : {})", a.text, b.text, cast(expression(term.operands[2]), b.is_signed, width).text),
          b.is_signed, width};
    bool is_signed = a.is_signed && b.is_signed;
    if (term.op == Op::SDiv || term.op == Op::SRem || term.op == Op::AShr || term.op == Op::Slt || term.op == Op::Sle)
      is_signed = true;
    if (term.op == Op::UDiv || term.op == Op::URem || term.op == Op::LShr || term.op == Op::Ult || term.op == Op::Ule)
      is_signed = false;
    // C converts the other operand.
    if (is_signed || b.is_signed || term.op == Op::LShr) a = cast(a, is_signed, a.width);
    if (is_signed) b = cast(b, true, b.width);
    return {fmt::format("({} {} {})", a.text, symbols.at(term.op), b.text), is_signed || term.width == 1, width};
  }

  // In C, and in parentheses unless it is one operand.
  Expression expression(TermId id) const {
    const Term& term = terms_[id];
    const unsigned width = std::max<unsigned>(term.width, 32);
    if (!depends(id))
      return {fmt::format("{}{}", term.width == 1 ? static_cast<int64_t>(term.bits) : to_signed(term.bits, term.width),
                          width == 64 ? "L" : ""),
              true, width};
    if (term.kind == Term::Kind::Operation) return operation(term);
    if (term.kind == Term::Kind::Extract) {
      const Expression whole = expression(term.operands[0]);
      return term.width == 1 ? Expression{"(" + whole.text + " & 1)", whole.is_signed, whole.width}
                             : cast(whole, true, width);
    }
    const Open& open = open_.at(make_id<InputId>(term.detail));
    return cast({open.name, open.is_signed, open.width}, open.is_signed, width);
  }

  void require(std::string text) {
    if (std::ranges::count(required_, text) == 0) required_.push_back(std::move(text));
  }

  void require_domain(InputId input, const Open& open) {
    const Domain domain = preconditions_.domain_of(input);
    const auto other = [&](InputId id) {
      return open_.contains(id) ? open_.at(id).name : std::to_string(inputs_.value(id, sample_.assignment));
    };
    if (domain.multiple > 1) require(fmt::format("{} % {} == 0", open.name, domain.multiple));
    if (domain.floor != kNone<InputId>) require(open.name + " >= " + other(domain.floor));
    if (domain.ceiling != kNone<InputId>) require(open.name + " <= " + other(domain.ceiling));
  }

  // The range of a value that is an open input itself; else it is tied to those.
  std::optional<std::string> own_range(const std::string& name, Scalar value, bool is_signed, unsigned width) {
    const auto open = open_.find(terms_.plain_input(value));
    if (open != open_.end() && open->second.name == name)
      return fmt::format("{}..{}", open->second.least, open->second.most);
    require(fmt::format("{} == {}", name, cast(expression(value.term), is_signed, std::max(width, 32U)).text));
    return std::nullopt;
  }

  std::string grid_text() {
    std::vector<std::string> parts;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const Scalar blocks = launch_.grid[axis];
      if (!sample_.has_host() && blocks.bits > 1) {
        parts.emplace_back("1..1024");
      } else if (depends(blocks.term)) {
        const uint64_t most = axis == 0 ? most_blocks_ : kMostBlocksAlongYOrZ;
        parts.push_back(own_range(grid_name(axis), blocks, false, 32).value_or(fmt::format("1..{}", most)));
      } else {
        parts.push_back(std::to_string(blocks.bits));
      }
    }
    while (parts.size() > 1 && parts.back() == "1") parts.pop_back();
    return fmt::format("{}", fmt::join(parts, ","));
  }

  // The length of a buffer may follow from the sizes, so only the samples check its bounds.
  std::optional<std::string> argument_text(const Argument& argument, const std::string& fixed) {
    if (argument.kind == Argument::Kind::Pointer) {
      if (depends(argument.value.term) && fixed.starts_with('@')) return std::nullopt;
      if (fixed.starts_with("any:") || fixed.starts_with("zeros:")) return fixed.substr(0, fixed.find(':'));
      const bool lacks_length =
          fixed == "null" || fixed == "zeros" || fixed.starts_with('@') || fixed.ends_with(":any");
      return lacks_length ? std::optional(fixed) : std::nullopt;
    }
    if (argument.kind == Argument::Kind::Float || !depends(argument.value.term)) return fixed;
    return own_range(argument.name, argument.value, argument.kind == Argument::Kind::Signed, argument.width)
        .value_or("any");
  }

  const Sample& sample_;
  const Launch& launch_;
  const Terms& terms_;
  const Inputs& inputs_;
  const Preconditions& preconditions_;
  HostPath path_;
  std::map<InputId, Open> open_;
  std::vector<std::string> required_;
  uint64_t most_blocks_ = uint64_t{1} << kBitsOfAllSizes;
};

}  // namespace

std::optional<RangedLaunch> widen(const Sample& sample, const Trials& trials, const Preconditions& preconditions,
                                  const Inputs& inputs, bool is_beyond_32_bits) {
  Widening widening(sample, preconditions, inputs);
  return widening.choose_open_inputs() && (!is_beyond_32_bits || widening.go_beyond_32_bits()) ? widening.write(trials)
                                                                                               : std::nullopt;
}

}  // namespace gpubmc::scan
