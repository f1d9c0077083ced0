// Any --arg, for a scalar or a buffer of each kind of type, gives a value that fits or is refused by name.
#include "frontend/arguments.hpp"

#include <cstdlib>

#include "core/execution/context.hpp"
#include "core/ir/arithmetic.hpp"

namespace gpubmc::frontend {
namespace {

SourceMap sample_types() {
  using enum Type::Kind;
  SourceMap source;
  const auto add = [&](const Type& type) {
    source.types.push_back(type);
    return make_id<TypeId>(source.types.size() - 1);
  };
  for (const uint64_t size : {1, 8, 16}) add({Unsigned, size});
  for (const uint64_t size : {1, 8}) add({Signed, size});
  for (const uint64_t size : {2, 4}) add({Float, size});
  const TypeId word = add({Signed, 4});
  const TypeId real = add({Float, 8});
  add({Struct, 16, kNone<TypeId>, {{"keys", 0, add({Array, 8, word})}, {"weight", 8, real}}});
  add({Struct, 8, kNone<TypeId>, {{"word", 0, word}, {"real", 0, real}}});
  add({Struct, 1});
  return source;
}

template <class Parse>
void refused_by_name(Parse parse) {
  try {
    parse();
  } catch (const InputError& error) {
    if (!std::string_view(error.what()).starts_with("--arg ")) std::abort();
  }
}

void read_as_scalar(Arguments& arguments, const Type& type, unsigned width) {
  const std::optional<Range> range = arguments.scalar("x", type, width);
  if (range && (range->low > mask_of(width) || range->high > mask_of(width))) std::abort();
}

void read_as_buffer(Arguments& arguments, const SourceMap& source, TypeId element) {
  const Buffer buffer = arguments.buffer("x", source, element);
  if (!buffer.contents.empty() && buffer.contents.size() != buffer.count.value() * source[element].size) std::abort();
}

void read_option(const std::string& option) {
  static const SourceMap source = sample_types();
  Arguments arguments({option});
  refused_by_name([&] { read_as_scalar(arguments, source.types[0], 1); });
  for (size_t at = 0; at < source.types.size(); ++at) {
    const Type& type = source.types[at];
    if (type.kind < Type::Kind::Array) refused_by_name([&] { read_as_scalar(arguments, type, type.size * 8); });
    refused_by_name([&] { read_as_buffer(arguments, source, make_id<TypeId>(at)); });
  }
  refused_by_name([&] { arguments.alias("x"); });
  arguments.require_all_used("k", {"x", "count", "p.rows"});
}

}  // namespace
}  // namespace gpubmc::frontend

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  gpubmc::frontend::refused_by_name([&] { gpubmc::frontend::read_option({data, size}); });
  return 0;
}
