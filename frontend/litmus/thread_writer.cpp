#include "frontend/litmus/thread_writer.hpp"

#include <algorithm>

namespace gpubmc::litmus {

ThreadWriter::ThreadWriter(Outline& whole, const Thread& own)
    : outline(whole),
      thread(own),
      tokens(whole.tokens),
      builder(whole.builder),
      function_(builder.code().functions.size() - 1) {
  at(thread.title);
  builder.set_device(i32(thread.device));
  builder.set_block(i32(thread.block));
  for (const auto& [name, value] : thread.initial) {
    Register& declared = declare(name);
    declared.indirection = value.indirection;
    builder.assign(declared.operand, i64(value.bits));
  }
}

void ThreadWriter::finish() {
  for (const auto& [name, result] : thread.results) {
    if (find(name) == nullptr) {
      outline.warn(result.asked_at,
                   std::string(thread.title.text) + " has no register " + backquoted(name) + "; it is 0");
    } else {
      builder.store(result.place, find(name)->operand);
    }
  }
}

ThreadWriter::Register& ThreadWriter::declare(std::string_view name) {
  const auto [entry, is_new] = registers_.try_emplace(name);
  if (is_new) entry->second.operand = temporary();
  return entry->second;
}

const ThreadWriter::Register* ThreadWriter::find(std::string_view name) const {
  const auto found = registers_.find(name);
  return found == registers_.end() ? nullptr : &found->second;
}

Operand ThreadWriter::temporary() { return builder.code().functions[function_].new_register(kValueWidth); }

void ThreadWriter::barrier(std::string_view label, Operand number, Operand count, Spaces spaces) {
  const auto [entry, is_new] = outline.barriers.try_emplace({thread.device, thread.block, std::string(label)});
  if (is_new) entry->second = builder.global("barrier " + std::string(label), 0).object;
  Instruction& instruction = builder.emit(Op::Barrier, {i64(entry->second.bits), number, count, i32(0), i32(0)});
  instruction.participants = Participants::Counted;
  instruction.access.spaces = spaces;
}

// Each thread of a test is a warp of its own.
Scope ThreadWriter::sub_group_scope(const Token& token) const {
  for (const auto& [number, other] : outline.threads) {
    if (&other != &thread && thread.sub_group && other.sub_group == thread.sub_group && other.shares_block(thread)) {
      tokens.fail(token, backquoted(token.text) + " is not modelled for threads that share a sub-group");
    }
  }
  return Scope::Warp;
}

}  // namespace gpubmc::litmus
