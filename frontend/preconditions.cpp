#include "frontend/preconditions.hpp"

#include <llvm/ADT/StringExtras.h>

#include "core/ir/arithmetic.hpp"
#include "frontend/expressions.hpp"
#include "frontend/lower/function.hpp"

namespace gpubmc::frontend {
namespace {

// A scalar or a pointer within a subject.
Parts value_of(Emitter& emit, const Subject& subject, const Field& field, const Type& type) {
  const bool is_pointer = type.kind == Type::Kind::Pointer;
  const unsigned width = 8 * type.size;
  Operand bits = Operand::constant(0, 64);
  for (const Subject::Piece& piece : subject.pieces) {
    uint64_t first = 8 * piece.offset;
    if (piece.is_pointer && is_pointer && first == field.first_bit) return piece.value;
    if (piece.is_pointer && !field.overlaps(first, 64)) continue;
    for (const Operand word : piece.is_pointer ? Parts{emit.address(piece.value)} : piece.value) {
      // A bool is one bit.
      if (!is_pointer && first == field.first_bit && llvm::alignTo(word.width, 8) == field.width)
        return {emit.resize(word, width)};
      if (field.overlaps(first, word.width)) {
        const Operand wide = emit.resize(word, 64);
        bits = emit(Op::Or, bits,
                    first >= field.first_bit ? emit(Op::Shl, wide, first - field.first_bit)
                                             : emit(Op::LShr, wide, field.first_bit - first));
      }
      first += word.width;
    }
  }
  return is_pointer ? emit.pointer(bits) : Parts{emit.resize(bits, width)};
}

}  // namespace

Subject subject_of(std::string name, TypeId type, const std::vector<Leaf>& leaves, llvm::ArrayRef<Operand> values) {
  Subject subject{std::move(name), type};
  for (const Leaf& leaf : leaves) {
    const size_t count = widths_of(leaf.type).size();
    subject.pieces.push_back({leaf.offset, values.take_front(count).vec(), leaf.type->isPointerTy()});
    values = values.drop_front(count);
  }
  return subject;
}

Subject warp_size_subject(ProgramLowering& program) {
  const TypeId type = program.debug.type(llvm::Type::getInt32Ty(program.module.getContext()), program.layout);
  return {"warpSize", type, {{0, {Operand::constant(program.code.warp_size, 32)}}}};
}

std::vector<Subject> launch_subjects(ProgramLowering& program, const Parts& grid, const Dim3& block) {
  if (program.request.preconditions.empty()) return {};
  const auto add = [&](Type type) {
    program.code.source.types.push_back(std::move(type));
    return make_id<TypeId>(program.code.source.types.size() - 1);
  };
  const TypeId word = add({.size = 4});
  const TypeId sizes =
      add({.kind = Type::Kind::Struct, .size = 12, .fields = {{"x", 0, word}, {"y", 4, word}, {"z", 8, word}}});
  Parts threads;
  for (const uint32_t extent : block.extent) threads.push_back(Operand::constant(extent, 32));
  return {{"gridDim", sizes, {{0, grid}}}, {"blockDim", sizes, {{0, threads}}}, warp_size_subject(program)};
}

void assume_preconditions(ProgramLowering& program, Emitter& emit, const std::vector<Subject>& subjects) {
  const std::vector<std::string>& texts = program.request.preconditions;
  if (texts.empty()) return;
  std::vector<Variable> variables;
  variables.reserve(subjects.size());
  for (const Subject& subject : subjects) variables.push_back({subject.name, subject.type});
  const std::vector<Expression> expressions =
      compile_expressions(texts, variables, program.code.source, program.module, program.budget());
  for (const auto [text, expression] : llvm::zip(texts, expressions)) {
    Parts operands{Operand::of(program.copy_at(*expression.function, emit.site))};
    for (const auto& [subject, field] : expression.parameters) {
      llvm::append_range(operands, value_of(emit, subjects[subject], field, program.code.source[field.type]));
      // Clang's code looks only at that bit of a bool in memory.
      if (program.debug.is_bool(field.type)) operands.back() = emit(Op::And, operands.back(), 1);
    }
    const Operand holds = emit.emit(Op::Call, std::move(operands), {1}).results[0];
    emit.assume(holds);
    program.assume("`" + llvm::StringRef(text).trim().str() + "` holds (--assume)");
  }
}

}  // namespace gpubmc::frontend
