#include "frontend/litmus/litmus.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/execution/context.hpp"
#include "frontend/litmus/thread_writer.hpp"

namespace gpubmc::litmus {
namespace {

constexpr size_t kMaxFileBytes = size_t{1} << 20;

std::string function_name(const Thread& thread) { return "P" + std::to_string(thread.number); }

Operand write_thread(Outline& outline, const Thread& thread) {
  return outline.builder.function(function_name(thread), [&] {
    ThreadWriter writer(outline, thread);
    if (outline.tokens.dialect() == Dialect::Ptx) {
      write_ptx_thread(writer);
    } else {
      write_c_thread(writer);
    }
    writer.finish();
  });
}

Code build(Outline& outline) {
  Builder& builder = outline.builder;
  const Operand entry = builder.function("main", [&] {
    for (const auto& [number, thread] : outline.threads) {
      const Operand function = write_thread(outline, thread);
      builder.at(thread.title.line, thread.title.column);
      builder.spawn(function);
    }
  });
  builder.code().host_device = 0;
  builder.code().names_threads_by_function = true;
  builder.code().assumptions = {"the litmus test " + outline.test.name + ", less its filter and its final condition"};
  return builder.build(entry);
}

Test read_test(std::string_view text, const std::string& file, bool dispatches_jumps) {
  Outline outline(text, file);
  outline.dispatches_jumps = dispatches_jumps;
  outline.test.name = outline.tokens.title();
  read_initial_state(outline);
  read_threads(outline);
  read_questions(outline);
  outline.test.code = build(outline);
  for (const Token& name : outline.first_named_in_questions) {
    outline.warn(name, "no thread uses the location " + backquoted(name.text));
  }
  return std::move(outline.test);
}

}  // namespace

bool is_litmus_file(const std::string& file) {
  constexpr std::string_view kExtension = ".litmus";
  const auto matches = [](char lower, unsigned char c) { return lower == std::tolower(c); };
  return file.size() >= kExtension.size() && std::equal(kExtension.rbegin(), kExtension.rend(), file.rbegin(), matches);
}

Test parse(std::string_view text, const std::string& file) {
  try {
    return read_test(text, file, false);
  } catch (const std::logic_error& error) {
    // Only finish() can tell that a thread jumps into the middle of a loop.
    if (!std::string_view(error.what()).starts_with("irreducible loop")) throw;
    return read_test(text, file, true);
  }
}

Test load(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(kMaxFileBytes + 1, '\0');
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!stream.is_open() || stream.bad()) {
    throw InputError("cannot read " + file + ": " + std::generic_category().message(errno));
  }
  text.resize(stream.gcount());
  if (text.size() > kMaxFileBytes) throw InputError(file + ": a litmus test may have at most 1 MiB");
  return parse(text, file);
}

}  // namespace gpubmc::litmus
