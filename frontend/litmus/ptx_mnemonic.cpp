#include "frontend/litmus/ptx_mnemonic.hpp"

#include <algorithm>

namespace gpubmc::litmus {
namespace {

constexpr std::array kTypes{"b16", "b32", "b64", "s16", "s32", "s64", "u16", "u32", "u64"};
// A location is one cell in whatever state space it is accessed, and a predicate is a register like any other.
constexpr std::array kIgnored{"global", "shared", "pred", "ca", "cg", "cs", "cv", "wb", "wt", "lo", "uni", "aligned"};

}  // namespace

Mnemonic read_mnemonic(Tokens& tokens) {
  const size_t first = tokens.position();
  const Token name = tokens.word("an instruction");
  std::string text(name.text);
  while (tokens.accept(".")) text.append(".").append(tokens.word("a qualifier").text);
  const std::string spelling = backquoted(tokens.spelling(first));
  ptx_opcode::Opcode opcode(std::move(text), ptx_opcode::Grammar::Litmus);
  if (opcode.proxy() != ptx_opcode::Proxy::Generic) {
    tokens.fail(name, spelling + " uses the " + std::string(ptx_opcode::name(opcode.proxy())) +
                          " proxy, and PTX proxies are not modelled");
  }
  if (opcode.is_proxy_fence()) tokens.fail(name, spelling + " is a proxy fence, and PTX proxies are not modelled");
  if (opcode.has("cluster")) tokens.fail(name, spelling + " has cluster scope, which is not modelled");
  const ptx_opcode::Ordering ordering = opcode.take_ordering();
  std::vector<ptx_opcode::Type> types;
  for (const std::string& qualifier : opcode.remaining()) {
    if (std::ranges::count(kTypes, qualifier) != 0) types.push_back(*ptx_opcode::type_named(qualifier));
  }
  opcode.drop_repeats();
  for (const char* qualifier : kTypes) opcode.take(qualifier);
  for (const char* qualifier : kIgnored) opcode.take(qualifier);
  return {name, spelling, std::move(opcode), ordering, std::move(types)};
}

}  // namespace gpubmc::litmus
