#include "solver/summary/prove/one_block.hpp"

#include <unordered_set>

#include "core/execution/execution.hpp"
#include "core/ir/builder.hpp"
#include "core/ir/liveness.hpp"

namespace gpubmc::summary {
namespace {

using Place = Handover::Place;

// The inputs are the grid's extents, then the number of the cluster along each axis, and then the arguments.
constexpr size_t kFirstIndex = 3;
constexpr size_t kFirstArgument = 6;
constexpr uint64_t kWordBytes = 8;

// Rewrites the functions of a copy of the code.
class Rewriter {
 public:
  Rewriter(const Code& original, const Launch& launch, const Handover& handover, Code& code)
      : original_(original), grid_(launch.grid), code_(code), edges_(handover.edges.begin(), handover.edges.end()) {
    code_.objects.resize(index(handover.last_object) + 1, {.size = 0});
    for (const Handover::Use& use : handover.uses) note(use);
    for (const auto& [object, bytes] : known_) {
      StaticObject& constants = code_.objects[index(object)] = {.storage = Storage::Constant};
      constants.contents.resize(bytes.rbegin()->first + 1);
      for (const auto& [offset, byte] : bytes) constants.contents[offset] = byte;
    }
  }

  void run(std::span<const Edge* const> stops, Operand words) {
    words_ = words;
    edges_.insert(stops.begin(), stops.end());
    for (size_t at = 0; at < original_.functions.size(); ++at) {
      const Function& function = original_.functions[at];
      function_ = &code_.functions[at];
      defined_ = definitions(function);
      for (size_t block = 0; block < function.blocks.size(); ++block) {
        for (const Instruction& instruction : function.blocks[block].body) rewrite(instruction);
        function_->blocks[block].body = std::exchange(body_, {});
        prune(function.blocks[block].end, function_->blocks[block].end);
      }
    }
  }

 private:
  void note(const Handover::Use& use) {
    Place place = use.place;
    for (unsigned at = 0; use.place == Place::Known && at < use.instruction->access_size(); ++at) {
      const auto byte = static_cast<uint8_t>(use.value >> 8 * at);
      if (known_[use.object].try_emplace(use.offset + at, byte).first->second != byte) place = Place::Global;
    }
    Place& earlier = places_.try_emplace(use.instruction, place).first->second;
    if (earlier == place) return;
    if (std::min(earlier, place) < Place::Global)
      throw Declined(original_.source.where(use.instruction->site) + ": in a pipeline, this accesses several spaces");
    earlier = Place::Global;
  }

  void prune(const Terminator& original, Terminator& end) const {
    if (end.kind != Terminator::Kind::Branch) return;
    const bool takes_first = edges_.contains(original.edges.data());
    if (takes_first == edges_.contains(&original.edges[1])) return;
    end = {.kind = Terminator::Kind::Jump, .edges = {original.edges[takes_first ? 0 : 1]}, .site = end.site};
  }

  void rewrite(const Instruction& original) {
    Instruction instruction = original;
    site_ = instruction.site;
    if (instruction.op == Op::Position && instruction.position == Position::GridSize) {
      emit(Op::Load, {words_, i64(kWordBytes * instruction.axis)}, instruction.results[0]);
    } else if (instruction.op == Op::Position && instruction.position == Position::BlockIndex) {
      const Operand cluster = emit(Op::Load, {words_, i64(kWordBytes * (kFirstIndex + instruction.axis))});
      const Operand first = emit(Op::Mul, {cluster, i32(grid_.cluster.extent[instruction.axis])});
      emit(Op::Add, {first, index_in_cluster(instruction.axis)}, instruction.results[0]);
    } else if (const std::optional<uint8_t> axis = axis_in_cluster(instruction)) {
      emit(Op::Move, {index_in_cluster(*axis)}, instruction.results[0]);
    } else if (!is_access(instruction.op) || rewrite_access(instruction, original)) {
      body_.push_back(std::move(instruction));
    }
  }

  // Says whether it stays.
  bool rewrite_access(Instruction& access, const Instruction& original) {
    const auto known = places_.find(&original);
    const Place place = known == places_.end() ? Place::Shared : known->second;
    if (place == Place::Shared) access.access.state_spaces = StateSpaces::Shared;
    if (place == Place::Known) access.access = {};
    if (place != Place::Global) return true;
    for (const Operand& result : access.results) {
      emit(Op::Unknown, {Operand::constant(0, result.width), Operand::constant(UINT64_MAX, result.width)}, result);
      body_.back().is_indeterminate = true;
    }
    return false;
  }

  // Of `blockIdx % clusterDim`, which the unroller should see to be a constant.
  std::optional<uint8_t> axis_in_cluster(const Instruction& instruction) const {
    const auto axis_of = [&](const Operand& operand, Position position) -> std::optional<uint8_t> {
      if (!operand.is_register || defined_[operand.bits].size() != 1) return std::nullopt;
      const Instruction* source = defined_[operand.bits][0].instruction;
      if (source == nullptr || source->op != Op::Position || source->position != position) return std::nullopt;
      return source->axis;
    };
    if (instruction.op != Op::URem) return std::nullopt;
    const std::optional<uint8_t> axis = axis_of(instruction.operands[0], Position::BlockIndex);
    return axis == axis_of(instruction.operands[1], Position::ClusterSize) ? axis : std::nullopt;
  }

  Operand index_in_cluster(uint8_t axis) {
    const Operand result = emit(Op::Position, {});
    body_.back().position = Position::BlockIndex;
    body_.back().axis = axis;
    return result;
  }

  Operand emit(Op op, std::vector<Operand> operands, std::optional<Operand> given = std::nullopt) {
    const Operand result = given ? *given : function_->new_register(32);
    body_.push_back({.op = op, .operands = std::move(operands), .results = {result}, .site = site_});
    return result;
  }

  const Code& original_;
  const Grid& grid_;
  Code& code_;
  std::unordered_set<const Edge*> edges_;
  std::unordered_map<const Instruction*, Place> places_;
  std::map<ObjectId, std::map<uint32_t, uint8_t>> known_;
  Operand words_;
  // Of the instruction that is being rewritten.
  Function* function_ = nullptr;
  Definitions defined_;
  std::vector<Instruction> body_;
  SiteId site_{};
};

Operand any_within(Builder& builder, const Range& range, unsigned width) {
  const Operand low = Operand::constant(static_cast<uint64_t>(range.low), width);
  if (range.is_point()) return low;
  const Int span = std::min<Int>(range.high - range.low, mask_of(width));
  return builder.unknown(low, Operand::constant(static_cast<uint64_t>(span), width));
}

Operand object_of(const Code& code, FunctionId function) {
  return Operand::of(
      make_id<ObjectId>(std::ranges::find(code.objects, function, &StaticObject::function) - code.objects.begin()));
}

}  // namespace

OneBlock::OneBlock(const Code& original, Algebra& algebra, const Launch& launch, const Handover& handover,
                   std::span<const Edge* const> stops)
    : algebra_(algebra) {
  const Grid& grid = launch.grid;
  for (const Form extent : launch.blocks) inputs_.emplace_back(extent, 32);
  for (unsigned axis = 0; axis < 3; ++axis)
    inputs_.emplace_back(algebra.floor(launch.block_index[axis], {grid.cluster.extent[axis]}), 32);
  for (size_t at = 0; at < handover.arguments.size(); ++at)
    inputs_.emplace_back(handover.arguments[at], original[grid.function].parameters[at].width);

  Builder builder("");
  builder.code() = original;
  Rewriter rewriter(original, launch, handover, builder.code());
  const Builder::Pointer words = builder.global("__gpubmc_inputs", kWordBytes * inputs_.size());
  words_ = make_id<ObjectId>(words.object.bits);
  rewriter.run(stops, words.object);
  code_ = builder.build(builder.function("__gpubmc_one_block", [&] {
    Builder::Operands operands{object_of(original, grid.function)};
    for (const Dim3& size : {grid.cluster, grid.threads})
      std::ranges::transform(size.extent, std::back_inserter(operands), i32);
    operands.insert(operands.end(), {i32(grid.shared_bytes), i32(grid.device), i32(grid.is_cooperative ? 1 : 0)});
    std::ranges::transform(grid.cluster.extent, std::back_inserter(operands), i32);
    operands.push_back(i32(0));
    for (size_t at = 0; at < inputs_.size(); ++at) {
      const auto [form, width] = inputs_[at];
      const Operand input = any_within(builder, algebra.range(form, launch.guard), width);
      builder.store({words.object, i64(kWordBytes * at)}, builder.resize(input, at < kFirstArgument ? 32 : 64));
      if (at >= kFirstArgument) operands.push_back(input);
    }
    builder.join(builder.emit(Op::Launch, std::move(operands), {64}).results[0]);
  }));
}

Conjunction OneBlock::inputs_of(const Execution& execution) const {
  Conjunction conditions;
  for (const Event& event : execution.events) {
    if (event.kind != EventKind::Write || event.object != words_) continue;
    const auto [form, width] = inputs_[event.offset / kWordBytes];
    conditions.push_back(algebra_.is_zero(algebra_.modulo(form - Int{event.value}, {power_of_two(width)})));
  }
  return conditions;
}

}  // namespace gpubmc::summary
