#include "frontend/compound_inputs.hpp"

#include "core/ir/arithmetic.hpp"

namespace gpubmc::frontend {

CompoundInput::CompoundInput(ProgramLowering& program, Inputs& inputs, const Parameter& parameter, const Input& whole)
    : program_(&program), inputs_(&inputs) {
  const SourceMap& source = program.code.source;
  llvm::LLVMContext& context = program.module.getContext();
  const std::vector<Field> all = all_fields_of(source, whole.type);
  const std::vector<Field> listed = fields_of(source, whole.type);
  const auto input_of = [&](const Field& field) {
    llvm::Type* type = llvm::Type::getIntNTy(context, field.width);
    if (source[field.type].kind == Type::Kind::Pointer) type = llvm::PointerType::getUnqual(context);
    return Input{whole.name + field.path, field.type, type, true};
  };
  std::vector<Input> in_order;  // as NAME=1,2,3 gives them
  for (const Leaf& leaf : parameter.leaves) {
    const uint64_t width = program.layout.getTypeStoreSizeInBits(leaf.type);
    llvm::SmallVector<const Field*> inside;
    for (const Field& field : all) {
      if (field.overlaps(8 * leaf.offset, width)) inside.push_back(&field);
    }
    // Pointers that share a place are one pointer, under the name that --arg uses.
    const bool is_one_field = !inside.empty() && llvm::all_of(inside, [&](const Field* field) {
      return field->first_bit == 8 * leaf.offset && field->width == width &&
             (inside.size() == 1 || source[field->type].kind == Type::Kind::Pointer);
    });
    if (is_one_field) {
      const auto* given = llvm::find_if(inside, [&](const Field* field) { return inputs.is_given(input_of(*field)); });
      const Field& field = **(given != inside.end() ? given : inside.begin());
      in_order.push_back(
          pieces_.emplace_back(Piece{leaf, {whole.name + field.path, field.type, leaf.type, true}}).input);
      continue;
    }
    // What has no field of its own is named by its offset.
    llvm::Type* type =
        inside.empty() ? leaf.type : llvm::Type::getIntNTy(context, program.layout.getTypeSizeInBits(leaf.type));
    const Input raw{whole.name + "+" + std::to_string(leaf.offset), program.debug.type(type, program.layout), type,
                    true};
    pieces_.push_back({leaf, raw, !inside.empty()});
    if (inside.empty()) in_order.push_back(raw);
    for (const Field* field : inside) {
      if (field->first_bit < 8 * leaf.offset) continue;
      overlays_.push_back({*field, input_of(*field)});
      if (llvm::any_of(listed, [&](const Field& first) { return first.path == field->path; }))
        in_order.push_back(overlays_.back().input);
    }
  }
  inputs.distribute(whole.name, in_order);
  for (const Piece& piece : pieces_) {
    if (!piece.is_overlaid) inputs.announce(piece.input);
  }
  for (const Overlay& overlay : overlays_) inputs.announce(overlay.input);
}

Parts CompoundInput::make(Emitter& emit) {
  for (Overlay& overlay : overlays_) {
    if (!inputs_->is_given(overlay.input)) continue;
    for (const Overlay& other : overlays_) {
      if (other.bits && other.field.overlaps(overlay.field.first_bit, overlay.field.width))
        throw InputError("--arg " + overlay.input.name + " and --arg " + other.input.name +
                         " give members of one union; give one of them");
    }
    const Parts value = inputs_->make(overlay.input);
    overlay.bits = overlay.input.passed_as->isPointerTy() ? emit.address(value) : emit.resize(value[0], 64);
  }
  Parts values;
  for (const Piece& piece : pieces_)
    llvm::append_range(values, piece.is_overlaid ? make_overlaid(emit, piece) : inputs_->make(piece.input));
  return values;
}

// Any bits, but for those of the fields that are given.
Parts CompoundInput::make_overlaid(Emitter& emit, const Piece& piece) {
  Parts words = inputs_->make(piece.input);
  uint64_t first = 8 * piece.leaf.offset;
  for (Operand& word : words) {
    for (const Overlay& overlay : overlays_) {
      const Field& field = overlay.field;
      if (!field.overlaps(first, word.width)) continue;
      if (!overlay.bits) {
        const auto covers = [&](const Overlay& other) {
          return other.bits && other.field.overlaps(field.first_bit, field.width);
        };
        if (overlay.input.passed_as->isPointerTy() && llvm::none_of(overlays_, covers))
          program_->assume("`" + overlay.input.name + "` is in a union and has any bits; --arg " + overlay.input.name +
                           "=any gives it a buffer");
        continue;
      }
      const auto moved = [&](Operand bits) {
        return emit.resize(field.first_bit >= first ? emit(Op::Shl, bits, field.first_bit - first)
                                                    : emit(Op::LShr, bits, first - field.first_bit),
                           word.width);
      };
      const Operand mask = moved(Operand::constant(mask_of(field.width), 64));
      word = emit(Op::Or, emit(Op::And, word, emit.invert(mask)), moved(*overlay.bits));
    }
    first += word.width;
  }
  return piece.leaf.type->isPointerTy() ? emit.pointer(words[0]) : words;
}

}  // namespace gpubmc::frontend
