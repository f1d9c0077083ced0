#include "solver/dpor/setup.hpp"

#include <algorithm>

#include "core/interpreter/interpreter.hpp"
#include "core/ir/ordinals.hpp"

namespace gpubmc::dpor {

// The six guesses are: zeros, ones, a different value for each thread or word, small values at random, the highest
// value, and any at random.
uint64_t guessed_distance(unsigned guess, Moment moment, uint64_t span) {
  const uint64_t random = mix(MomentHash{}(moment), guess);
  const uint64_t distance =
      std::array<uint64_t, kGuesses>{0, 1, index(moment.thread) + 2, random % 8, span, random}[guess];
  return distance <= span ? distance : distance % (span + 1);
}

uint8_t guessed_byte(unsigned guess, ObjectId object, int64_t offset) {
  const auto word = static_cast<uint64_t>(offset >> 2);
  const uint64_t random = mix(mix(index(object), word), guess);
  const uint64_t value = std::array<uint64_t, kGuesses>{0, 1, word, random % 8, UINT64_MAX, random}[guess];
  return static_cast<uint8_t>(value >> 8 * (offset & 3));
}

// A permutation is the identity, its reverse or a rotation.
uint64_t guessed_ordinal(unsigned guess, const Pattern& pattern, ObjectId object, int64_t offset) {
  const uint64_t element = index_in(pattern, offset);
  const uint64_t span = pattern.span;
  if (pattern.kind == Pattern::Kind::Iota) return element;
  if (pattern.kind == Pattern::Kind::Distinct) {
    const uint64_t turn = std::array<uint64_t, kGuesses>{0, 0, 1, span, span / 2, span / 3}[guess];
    return guess == 1 ? span - element : (element + turn) % (span + 1);
  }
  const uint64_t random = mix(mix(index(object), element), guess);
  const uint64_t ordinal = std::array<uint64_t, kGuesses>{0, 1, element, random % 8, span, random}[guess];
  return ordinal <= span ? ordinal : ordinal % (span + 1);
}

Setup::Setup(const Code& program, const Options& chosen, const Budget& limits)
    : code(program),
      options(chosen),
      budget(&limits),
      registry(std::make_shared<Registry>(program)),
      is_open(open_loops(program)),
      polling(program) {
  for (const Function& function : code.functions) {
    interpreter_bytes = std::max(interpreter_bytes, 2 * sizeof(Interpreter) + function.register_count * sizeof(Value));
    for (const CodeBlock& block : function.blocks) {
      for (const Instruction& instruction : block.body) {
        const Spaces spaces = instruction.access.spaces;
        splits_spaces =
            splits_spaces || spaces == Spaces::Global || spaces == Spaces::Shared || instruction.access.stays_in_space;
      }
    }
  }
}

}  // namespace gpubmc::dpor
