// A sample as options of `check`, and in words.
#pragma once

#include "scan/samples.hpp"

namespace gpubmc::scan {

// What a buffer of integers is taken to hold.
struct Contents {
  enum class Kind : uint8_t { Range, Distinct, Ascending, Zeros };
  Kind kind = Kind::Range;
  std::string limit;  // of a range: the argument that its values are below, a buffer that has as many, or none for 2
  auto operator<=>(const Contents&) const = default;
};

struct Premises {
  std::set<std::string> policies;            // options
  std::map<std::string, Contents> contents;  // by the name of the argument
};

std::string text_of(const Argument& scalar);
// How many elements the buffer has, if the host has allocated it.
std::optional<uint64_t> elements_of(const Argument& pointer);
// The pointers that have a buffer of their own.
std::vector<const Argument*> buffers_of(const Launch& launch);

// By the name of each argument, its value for --arg. Those that may have any value are left out.
std::vector<std::pair<std::string, std::string>> arguments_of(const Sample& sample, const Premises& premises);
std::vector<std::string> options_for(const std::string& instance, const Sample& sample, const Premises& premises);
std::string describe_launch(const std::string& instance, const Sample& sample, const Inputs& inputs);
std::string describe_origin(const Sample& sample);
// The first argument that depends on it.
std::string argument_with(InputId input, const Sample& sample);
// As the kernel names it, if it is passed on as it is.
std::string name_of(InputId input, const Sample& sample, const Inputs& inputs);

}  // namespace gpubmc::scan
