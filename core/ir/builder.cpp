#include "core/ir/builder.hpp"

#include <utility>

namespace gpubmc {

Builder::Builder(std::string file) : file_(std::move(file)) {}

void Builder::at(uint32_t line, uint32_t column) {
  line_ = line;
  column_ = column;
  counts_lines_ = false;
}

SiteId Builder::next_site() {
  if (counts_lines_) ++line_;
  std::vector<Site>& sites = code_.source.sites;
  const std::string& name = current().name;
  if (sites.empty() || sites.back().line != line_ || sites.back().column != column_ || sites.back().function != name) {
    sites.push_back({file_, line_, column_, name});
  }
  return make_id<SiteId>(sites.size() - 1);
}

VariableId Builder::new_variable(const std::string& name) {
  code_.source.variables.push_back({name});
  return make_id<VariableId>(code_.source.variables.size() - 1);
}

Operand Builder::new_object(StaticObject object) {
  code_.objects.push_back(std::move(object));
  return Operand::of(make_id<ObjectId>(code_.objects.size() - 1));
}

Builder::Pointer Builder::global(const std::string& name, uint64_t size, std::vector<uint8_t> contents) {
  return {new_object({.size = size, .contents = std::move(contents), .variable = new_variable(name)})};
}

Builder::Pointer Builder::unknown_global(const std::string& name, std::optional<uint64_t> size) {
  return {new_object({.size = size, .unknown_contents = true, .variable = new_variable(name)})};
}

uint32_t Builder::shared_slot(const std::string& name, std::optional<uint64_t> size) {
  code_.shared.push_back({size, new_variable(name)});
  return static_cast<uint32_t>(code_.shared.size() - 1);
}

Operand Builder::function(const std::string& name, const Body& body) {
  return function(name, {}, [&](const Operands&) { body(); });
}

Operand Builder::function(const std::string& name, const std::vector<unsigned>& parameter_widths,
                          const std::function<void(const Operands&)>& body) {
  const auto id = make_id<FunctionId>(code_.functions.size());
  code_.functions.push_back({name});
  const FunctionId outer_function = std::exchange(function_, id);
  const CodeBlockId outer_block = std::exchange(block_, new_block());
  Operands parameters;
  parameters.reserve(parameter_widths.size());
  for (const unsigned width : parameter_widths) parameters.push_back(current().new_register(width));
  current().parameters = parameters;
  body(parameters);
  return_values();
  function_ = outer_function;
  block_ = outer_block;
  return new_object({.storage = Storage::Function, .size = 0, .function = id});
}

Code Builder::build(Operand entry) {
  code_.entry = code_.function_at(entry.bits);
  finish(code_);
  return std::move(code_);
}

Instruction& Builder::emit(Op op, Operands operands, const std::vector<unsigned>& result_widths) {
  Instruction instruction{.op = op, .operands = std::move(operands), .site = next_site()};
  for (const unsigned width : result_widths) instruction.results.push_back(current().new_register(width));
  return current().blocks[index(block_)].body.emplace_back(std::move(instruction));
}

Operand Builder::variable(Operand initial) { return emit(Op::Move, {initial}, {initial.width}).results[0]; }

void Builder::assign(Operand variable, Operand value) { emit(Op::Move, {value}).results = {variable}; }

Operand Builder::compute(Op op, Operand a, Operand b) {
  return emit(op, {a, b}, {result_width(op, a.width)}).results[0];
}

Operand Builder::resize(Operand value, unsigned width, bool is_signed) {
  if (width == value.width) return value;
  const Op extend = is_signed ? Op::SExt : Op::ZExt;
  return emit(width < value.width ? Op::Trunc : extend, {value}, {width}).results[0];
}

Operand Builder::select(Operand condition, Operand a, Operand b) {
  return emit(Op::Select, {condition, a, b}, {a.width}).results[0];
}

Operand Builder::position(Position which, unsigned axis) {
  Instruction& instruction = emit(Op::Position, {}, {32});
  instruction.position = which;
  instruction.axis = static_cast<uint8_t>(axis);
  return instruction.results[0];
}

Operand Builder::unknown(Operand low, Operand span) { return emit(Op::Unknown, {low, span}, {low.width}).results[0]; }

Builder::Pointer Builder::shared(uint32_t slot) {
  Instruction& instruction = emit(Op::Shared, {}, {kObjectWidth});
  instruction.slot = slot;
  return {instruction.results[0]};
}

Builder::Pointer Builder::allocate(Operand size, Storage storage, bool zeroed) {
  Instruction& instruction = emit(Op::Allocate, {resize(size, 64)}, {kObjectWidth});
  instruction.storage = storage;
  instruction.zeroed = zeroed;
  return {instruction.results[0]};
}

void Builder::free(Pointer pointer) { emit(Op::Free, {pointer.object, pointer.offset}); }

Builder::Pointer Builder::advance(Pointer pointer, Operand bytes) {
  return {pointer.object, compute(Op::Add, pointer.offset, resize(bytes, 64, true))};
}

Operand Builder::address(Pointer pointer) {
  return emit(Op::Address, {pointer.object, pointer.offset}, {64}).results[0];
}

Builder::Pointer Builder::pointer(Operand address) {
  const Operand object = emit(Op::ObjectOf, {address}, {kObjectWidth}).results[0];
  return {object, emit(Op::OffsetOf, {address}, {64}).results[0]};
}

Operand Builder::load(Pointer from, unsigned width, AccessMode mode) {
  Instruction& instruction = emit(Op::Load, {from.object, from.offset}, {width});
  instruction.access = mode;
  return instruction.results[0];
}

void Builder::store(Pointer to, Operand value, AccessMode mode) {
  emit(Op::Store, {to.object, to.offset, value}).access = mode;
}

Operand Builder::update(Update update, Pointer at, Operand operand, AccessMode mode) {
  Instruction& instruction = emit(Op::Update, {at.object, at.offset, operand}, {operand.width});
  instruction.update = update;
  instruction.access = mode;
  return instruction.results[0];
}

Builder::Exchanged Builder::compare_exchange(Pointer at, Operand expected, Operand desired, AccessMode mode) {
  Instruction& instruction = emit(Op::CompareExchange, {at.object, at.offset, expected, desired}, {expected.width, 1});
  instruction.access = mode;
  return {instruction.results[0], instruction.results[1]};
}

void Builder::fence(Order order, Scope scope, Spaces spaces) {
  emit(Op::Fence, {}).access = {.order = order, .scope = scope, .spaces = spaces};
}

Instruction& Builder::barrier(Participants participants, const std::array<Operand, 3>& name, Spaces spaces) {
  Instruction& instruction =
      emit(Op::Barrier, {resize(name[0], 64), resize(name[1], 64), resize(name[2], 64), i32(0), i32(0)});
  instruction.participants = participants;
  instruction.is_aligned = participants == Participants::Block;
  instruction.access.spaces = spaces;
  return instruction;
}

void Builder::block_barrier(Spaces spaces) { barrier(Participants::Block, {i64(0), i64(0), i64(0)}, spaces); }

void Builder::warp_barrier(Operand mask, Spaces spaces) { barrier(Participants::Warp, {mask, i64(0), i64(0)}, spaces); }

void Builder::counted_barrier(Pointer name, Operand count) {
  barrier(Participants::Counted, {name.object, name.offset, count}, Spaces::All);
}

Operand Builder::exchange(Participants participants, Operand mask, Exchange exchange, Operand value, Operand lane,
                          Spaces spaces) {
  const unsigned width = exchange == Exchange::Shuffle ? value.width : 32;
  Instruction& instruction = barrier(participants, {mask, i64(0), i64(0)}, spaces);
  instruction.exchange = exchange;
  instruction.operands[3] = value;
  instruction.operands[4] = lane;
  return instruction.results.emplace_back(current().new_register(exchange == Exchange::Elect ? 1 : width));
}

void Builder::set_scope(Scope scope) { emit(Op::SetScope, {}).access.scope = scope; }

void Builder::set_block(Operand number) { emit(Op::SetBlock, {number}); }

void Builder::set_device(Operand number) { emit(Op::SetDevice, {number}); }

Builder::Operands Builder::call(Operand function, const Operands& arguments,
                                const std::vector<unsigned>& result_widths) {
  Operands operands{function};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return emit(Op::Call, std::move(operands), result_widths).results;
}

Operand Builder::spawn(Operand function, const Operands& arguments) {
  Operands operands{function};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return emit(Op::Spawn, std::move(operands), {64}).results[0];
}

Operand Builder::launch(Operand kernel, uint32_t blocks, uint32_t threads, const Operands& arguments,
                        uint32_t cluster) {
  Operands operands{kernel, i32(blocks), i32(1), i32(1), i32(threads), i32(1), i32(1), i32(0), i32(0), i32(0)};
  operands.insert(operands.end(), {i32(cluster), i32(1), i32(1), i32(0)});
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return emit(Op::Launch, std::move(operands), {64}).results[0];
}

void Builder::issue(AgentKind kind, Operand function, const Operands& arguments) {
  Operands operands{function};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  emit(Op::Issue, std::move(operands)).agent = kind;
}

void Builder::commit(Queue queue) { emit(Op::Commit, {}).queue = queue; }

void Builder::await(Queue queue, uint32_t pending, Awaited awaited) {
  Instruction& wait = emit(Op::Await, {i32(pending)});
  wait.queue = queue;
  wait.awaited = awaited;
}

void Builder::join(Operand handle) { emit(Op::Join, {handle}); }

CodeBlockId Builder::new_block() {
  current().blocks.emplace_back();
  return make_id<CodeBlockId>(current().blocks.size() - 1);
}

void Builder::end_block(Terminator end) {
  end.site = next_site();
  current().blocks[index(block_)].end = std::move(end);
  block_ = new_block();
}

void Builder::jump(CodeBlockId target) { end_block({.kind = Terminator::Kind::Jump, .edges = {{target}}}); }

void Builder::branch(Operand condition, CodeBlockId taken, CodeBlockId otherwise) {
  end_block({Terminator::Kind::Branch, {condition}, {{taken}, {otherwise}}});
}

void Builder::return_values(const Operands& results) { end_block({Terminator::Kind::Return, results}); }

void Builder::stop(Terminator::Kind kind, const std::string& message) { end_block({.kind = kind, .message = message}); }

void Builder::if_then(Operand condition, const Body& then, const Body& otherwise) {
  const CodeBlockId taken = new_block();
  const CodeBlockId after = new_block();
  const CodeBlockId not_taken = otherwise ? new_block() : after;
  branch(condition, taken, not_taken);
  continue_in(taken);
  if (then) then();
  jump(after);
  if (otherwise) {
    continue_in(not_taken);
    otherwise();
    jump(after);
  }
  continue_in(after);
}

void Builder::while_loop(const std::function<Operand()>& condition, const Body& body) {
  const CodeBlockId header = new_block();
  const CodeBlockId inside = new_block();
  const CodeBlockId after = new_block();
  jump(header);
  continue_in(header);
  branch(condition(), inside, after);
  continue_in(inside);
  if (body) body();
  jump(header);
  continue_in(after);
}

void Builder::repeat(Operand count, const std::function<void(Operand)>& body) {
  const Operand counter = variable(i32(0));
  while_loop([&] { return compute(Op::Ult, counter, count); },
             [&] {
               body(counter);
               assign(counter, compute(Op::Add, counter, i32(1)));
             });
}

void Builder::assert_that(Operand condition, const std::string& message) {
  if_then(condition, nullptr, [&] { stop(Terminator::Kind::Assertion, message); });
}

void Builder::assume(Operand condition) {
  if_then(condition, nullptr, [&] { stop(Terminator::Kind::Assume); });
}

}  // namespace gpubmc
