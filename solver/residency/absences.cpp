#include "solver/residency/absences.hpp"

#include "solver/residency/writer.hpp"

namespace gpubmc::residency {

Code with_absent_blocks(const Code& code, uint32_t places, Absentee absentee) {
  Writer writer(code, places);
  const Builder::Pointer words = writer.words_for_launches();
  const auto invitation = [&](Operand launch) { return writer.word_of(words, launch, 0); };
  const auto absence = [&](Operand launch) { return writer.word_of(words, launch, 1); };
  const auto is_clear = [&](Builder::Pointer flag) {
    return writer.compute(Op::Eq, writer.load(flag, 32, kUnordered), i32(0));
  };

  const Operand invite = writer.function("__gpubmc_invite", {64}, [&](const Builder::Operands& launch) {
    writer.store(invitation(launch[0]), i32(1), kUnordered);
  });
  const Operand cut = writer.function("__gpubmc_cut", {64}, [&](const Builder::Operands& launch) {
    writer.assume(is_clear(absence(launch[0])));
  });
  writer.rewrite([&](const Instruction& instruction, std::vector<Instruction>& body) {
    body.push_back(instruction);
    if (instruction.op == Op::Launch) body.push_back(call_of(invite, instruction.site, instruction.results));
    if (instruction.op == Op::Join) body.push_back(call_of(cut, instruction.site, instruction.operands));
  });

  writer.begin_kernels([&](SiteId) {
    const Operand launch = writer.position(Position::GridNumber);
    const Operand stays_away = writer.variable(i32(0));
    const bool is_alone = absentee == Absentee::Thread;
    writer.if_then(is_alone ? i1(true) : writer.is_first_thread(), [&] {
      const Operand has_missed = is_clear(invitation(launch));
      writer.assign(stays_away, writer.resize(has_missed, 32));
      writer.if_then(has_missed, [&] { writer.update(Update::Or, absence(launch), i32(1), kUnordered); });
    });
    const Operand votes = is_alone ? stays_away : writer.exchange(Participants::Block, i64(0), Exchange::Count, stays_away);
    writer.if_then(writer.compute(Op::Ne, votes, i32(0)), [&] { writer.stop(Terminator::Kind::Exit); });
  });
  return writer.finished();
}

}  // namespace gpubmc::residency
