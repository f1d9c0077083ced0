#include "scan/launch_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "scan/sizes.hpp"

namespace gpubmc::scan {
namespace {

constexpr size_t kMostNamedSizes = 6;

std::string size_of(const std::array<Scalar, 3>& size, const char* separator) {
  std::vector<uint64_t> extents{size[0].bits, size[1].bits, size[2].bits};
  while (extents.size() > 1 && extents.back() == 1) extents.pop_back();
  return fmt::format("{}", fmt::join(extents, separator));
}

// Of the pointers into one object, the lowest has the buffer.
const Argument* owner_of(const Argument& pointer, const Launch& launch) {
  const Argument* owner = nullptr;
  for (const Argument& other : launch.arguments) {
    const bool is_same =
        other.kind == Argument::Kind::Pointer && object_of(other.value.bits) == object_of(pointer.value.bits);
    if (is_same && (owner == nullptr || other.value.bits < owner->value.bits)) owner = &other;
  }
  return (pointer.value.bits - owner->value.bits) % owner->element_size == 0 ? owner : &pointer;
}

uint64_t limit_of(const Contents& contents, const Launch& launch) {
  const auto named = std::ranges::find(launch.arguments, contents.limit, &Argument::name);
  if (named == launch.arguments.end()) return 2;
  return std::max<uint64_t>(
      1, named->kind == Argument::Kind::Pointer ? elements_of(*named).value_or(1) : named->value.bits);
}

std::string contents_text(const Argument& pointer, const Contents& contents, const Sample& sample) {
  const std::optional<uint64_t> count = elements_of(pointer);
  const auto last = sample.probe().last_reads.find(object_of(pointer.value.bits));
  const uint64_t read = last != sample.probe().last_reads.end() ? last->second / pointer.element_size + 1 : 1;
  const uint64_t enough = count.value_or(std::max<uint64_t>(2 * std::bit_ceil(read), 64));
  const std::string extent = count ? std::to_string(*count) : "any";
  switch (contents.kind) {
    case Contents::Kind::Range: {
      const uint64_t most = mask_of(8 * pointer.element_size - 1);
      return fmt::format("0..{}:{}", std::min(limit_of(contents, sample.launch()) - 1, most), extent);
    }
    case Contents::Kind::Distinct: return fmt::format("distinct:{}", enough);
    case Contents::Kind::Ascending: return fmt::format("iota:{}", enough);
    case Contents::Kind::Zeros: break;
  }
  return count ? "zeros:" + extent : "zeros";
}

// Where one buffer is cut into parts by sizes that are inputs, nothing says that those fit the launch's own.
std::optional<std::string> inner_pointer_text(const Argument& pointer, const Launch& launch) {
  const auto is_open = [](const Argument& one) { return one.kind < Argument::Kind::Float && one.value.is_symbolic(); };
  if (pointer.value.is_symbolic() || std::ranges::any_of(launch.arguments, is_open)) return std::nullopt;
  const uint64_t bytes = pointer.surrounding_bytes.value_or(0);
  const auto offset = static_cast<uint64_t>(offset_of(pointer.value.bits));
  if (offset >= bytes || bytes >= kFarOffset || offset % pointer.element_size != 0) return std::nullopt;
  return fmt::format("{}:{}+{}", pointer.is_zeroed ? "zeros" : "any", bytes / pointer.element_size,
                     offset / pointer.element_size);
}

std::optional<std::string> pointer_text(const Argument& pointer, const Sample& sample, const Premises& premises) {
  if (pointer.is_local) return std::nullopt;
  if (pointer.value.bits == 0) return "null";
  if (object_of(pointer.value.bits) == 0) return std::nullopt;
  if (const Argument* owner = owner_of(pointer, sample.launch()); owner != &pointer) {
    const uint64_t step = (pointer.value.bits - owner->value.bits) / owner->element_size;
    return "@" + owner->name + (step != 0 ? "+" + std::to_string(step) : "");
  }
  if (const auto given = premises.contents.find(pointer.name); given != premises.contents.end())
    return contents_text(pointer, given->second, sample);
  const std::optional<uint64_t> count = elements_of(pointer);
  if (!count) return inner_pointer_text(pointer, sample.launch());
  const auto role = sample.probe().roles.find(pointer.contents);
  if (pointer.elements.size() < 2 || role == sample.probe().roles.end())
    return fmt::format("{}:{}", pointer.is_zeroed ? "zeros" : "any", *count);
  std::vector<int64_t> values;
  for (const uint64_t bits : pointer.elements)
    values.push_back(pointer.has_signed ? to_signed(bits, 8 * pointer.element_size) : static_cast<int64_t>(bits));
  return fmt::format("{}", fmt::join(values, ","));
}

std::optional<std::string> real_text(const Argument& real) {
  if (real.value.is_symbolic() || real.width < 32) return std::nullopt;
  const auto single = std::bit_cast<float>(static_cast<uint32_t>(real.value.bits));
  const auto wide = std::bit_cast<double>(real.value.bits);
  if (!std::isfinite(real.width == 32 ? single : wide)) return std::nullopt;
  return real.width == 32 ? fmt::format("{}", single) : fmt::format("{}", wide);
}

}  // namespace

std::string text_of(const Argument& scalar) {
  if (scalar.kind == Argument::Kind::Signed) return std::to_string(to_signed(scalar.value.bits, scalar.width));
  return std::to_string(scalar.value.bits);
}

std::optional<uint64_t> elements_of(const Argument& pointer) {
  const uint64_t count = pointer.allocated_bytes.value_or(0) / pointer.element_size;
  return count > 0 && *pointer.allocated_bytes < kFarOffset ? std::optional(count) : std::nullopt;
}

std::vector<const Argument*> buffers_of(const Launch& launch) {
  std::vector<const Argument*> buffers;
  for (const Argument& argument : launch.arguments) {
    const bool has_object =
        argument.kind == Argument::Kind::Pointer && !argument.is_local && object_of(argument.value.bits) != 0;
    if (has_object && owner_of(argument, launch) == &argument) buffers.push_back(&argument);
  }
  return buffers;
}

std::vector<std::pair<std::string, std::string>> arguments_of(const Sample& sample, const Premises& premises) {
  std::vector<std::pair<std::string, std::string>> given;
  for (const Argument& argument : sample.launch().arguments) {
    const std::optional<std::string> text = argument.kind == Argument::Kind::Pointer
                                                ? pointer_text(argument, sample, premises)
                                            : argument.kind == Argument::Kind::Float ? real_text(argument)
                                                                                     : text_of(argument);
    if (text) given.emplace_back(argument.name, *text);
  }
  return given;
}

std::vector<std::string> options_for(const std::string& instance, const Sample& sample, const Premises& premises) {
  const Launch& launch = sample.launch();
  std::vector<std::string> options{
      "--kernel", instance, "--grid", size_of(launch.grid, ","), "--block", size_of(launch.block, ",")};
  const auto add = [&](const std::string& option, const std::string& value) {
    options.insert(options.end(), {option, value});
  };
  if (launch.cluster) add("--cluster", fmt::format("{}", fmt::join(launch.cluster->extent, ",")));
  if (launch.shared_bytes && launch.shared_bytes->bits != 0)
    add("--shared-bytes", std::to_string(launch.shared_bytes->bits));
  if (!launch.shared_bytes && launch.has_dynamic_shared) add("--shared-bytes", "any");
  for (const auto& [name, value] : arguments_of(sample, premises)) add("--arg", name + "=" + value);
  options.insert(options.end(), premises.policies.begin(), premises.policies.end());
  return options;
}

std::string argument_with(InputId input, const Sample& sample) {
  for (const Argument& argument : sample.launch().arguments) {
    if (sample.trace->terms.inputs_of(argument.value).contains(input)) return argument.name;
  }
  return {};
}

std::string name_of(InputId input, const Sample& sample, const Inputs& inputs) {
  for (const Argument& argument : sample.launch().arguments) {
    if (argument.kind != Argument::Kind::Pointer && sample.trace->terms.plain_input(argument.value) == input)
      return argument.name;
  }
  return inputs[input].name;
}

std::string describe_launch(const std::string& instance, const Sample& sample, const Inputs& inputs) {
  std::string text =
      fmt::format("{}<<<{}, {}>>>", instance, size_of(sample.launch().grid, "x"), size_of(sample.launch().block, "x"));
  const std::vector<InputId> sizes = roles_in(sample, inputs).sizes;
  for (size_t at = 0; at < std::min(sizes.size(), kMostNamedSizes); ++at)
    text += fmt::format("{}{} = {}", at == 0 ? " with " : ", ", name_of(sizes[at], sample, inputs),
                        inputs.value(sizes[at], sample.assignment));
  return text + (sizes.size() > kMostNamedSizes ? ", ..." : "");
}

std::string describe_origin(const Sample& sample) {
  if (!sample.has_host()) return "no launch was found, so the sizes are those that the kernel implies";
  return fmt::format("the launch at {}, {} `{}`", sample.launch().where,
                     sample.start.usual.empty() ? "reached from" : "with smaller sizes than its callers give to",
                     sample.start.name);
}

}  // namespace gpubmc::scan
