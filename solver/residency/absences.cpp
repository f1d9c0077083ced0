#include "solver/residency/absences.hpp"

#include <utility>

#include "solver/residency/writer.hpp"

namespace gpubmc::residency {
namespace {

// All paths meet before they return. Threads that end in several places are no longer interchangeable to an engine.
void skip_if(Function& kernel, Operand predicate) {
  const auto body = make_id<CodeBlockId>(kernel.blocks.size());
  const auto end = make_id<CodeBlockId>(kernel.blocks.size() + 1);
  for (CodeBlock& block : kernel.blocks) {
    for (Edge& edge : block.end.edges) {
      if (index(edge.target) == 0) edge.target = body;
    }
    if (block.end.kind == Terminator::Kind::Return) block.end = {Terminator::Kind::Jump, {}, {{end}}, block.end.site};
  }
  Instruction call = call_of(predicate, kNone<SiteId>);
  call.results = {kernel.new_register(1)};
  CodeBlock entry{.body = {call}, .end = {Terminator::Kind::Branch, call.results, {{end}, {body}}}};
  kernel.blocks.push_back(std::exchange(kernel.blocks[0], std::move(entry)));
  kernel.blocks.emplace_back();
}

class AbsenceWriter : public Writer {
 public:
  using Writer::Writer;

  void add_to_launches() {
    const Operand invite = function("__gpubmc_invite", {64},
                                    [&](const Operands& launch) { store(invitation(launch[0]), i32(1), kUnordered); });
    // An update reads the last value, which a protocol sees without knowing what each block has passed on.
    const Operand cut = function("__gpubmc_cut", {64}, [&](const Operands& launch) {
      const Operand before = update(Update::Add, absence(launch[0]), i32(2), kUnordered);
      assume(compute(Op::Eq, compute(Op::And, before, i32(1)), i32(0)));
    });
    rewrite([&](const Instruction& instruction, std::vector<Instruction>& body) {
      body.push_back(instruction);
      if (instruction.op == Op::Launch) body.push_back(call_of(invite, instruction.site, instruction.results));
      if (instruction.op == Op::Join) body.push_back(call_of(cut, instruction.site, instruction.operands));
    });
  }

  void add_to_kernels(Absentee absentee) {
    const Operand stays_away = function("__gpubmc_stays_away", [&] {
      const Operand is_absent = variable(i1(false));
      if_then(lacks_places(), [&] { assign(is_absent, absentee == Absentee::Thread ? misses() : block_misses()); });
      return_values({is_absent});
    });
    for (const FunctionId kernel : kernels()) skip_if(code().functions[index(kernel)], stays_away);
  }

 private:
  Pointer invitation(Operand launch) { return word_of(flags_, launch, 0); }
  // Its lowest bit says that a block has stayed away.
  Pointer absence(Operand launch) { return word_of(flags_, launch, 1); }

  // The value of any other update would be a term over all threads, which makes them one process of a protocol.
  Operand misses() {
    const Operand launch = position(Position::GridNumber);
    const Operand has_missed = compute(Op::Eq, load(invitation(launch), 32, kUnordered), i32(0));
    if_then(has_missed, [&] { compare_exchange(absence(launch), i32(0), i32(1), kUnordered); });
    return has_missed;
  }

  Operand block_misses() {
    const Operand vote = variable(i32(0));
    if_then(is_first_thread(), [&] { assign(vote, resize(misses(), 32)); });
    return compute(Op::Ne, exchange(Participants::Block, i64(0), Exchange::Count, vote), i32(0));
  }

  const Pointer flags_ = words_for_launches();
};

}  // namespace

Code with_absent_blocks(const Code& code, uint32_t places, Absentee absentee) {
  AbsenceWriter writer(code, places);
  writer.add_to_launches();
  writer.add_to_kernels(absentee);
  return writer.finished();
}

}  // namespace gpubmc::residency
