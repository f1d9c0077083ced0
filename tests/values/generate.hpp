// Random functions of integers and floating-point numbers, in C++ that is defined for every argument.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpubmc::values {

// `bits` is `base + (some word & mask)`, so that an unknown of this form has a range and known low bits.
struct Argument {
  std::string type;
  uint64_t bits = 0;
  uint64_t base = 0;
  uint64_t mask = 0;
};

struct Function {
  uint64_t seed = 0;
  std::string name;
  std::string definition;  // it returns a digest of every value that it computes
  std::vector<Argument> arguments;
  std::vector<uint64_t> table;  // further lists of arguments, one after the other
};

// What the definitions need before them. It has `from_bits<T>(word)`, and expects the macro FUNCTION.
extern const std::string_view kPrelude;

Function generate(uint64_t seed);

}  // namespace gpubmc::values
