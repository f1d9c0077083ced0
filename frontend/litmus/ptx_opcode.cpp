#include "frontend/litmus/ptx_opcode.hpp"

#include <map>
#include <set>

namespace gpubmc::litmus {
namespace {

void classify(Opcode& opcode, std::string_view qualifier) {
  static const std::map<std::string_view, Order> orders{{"weak", Order::Plain},       {"relaxed", Order::Relaxed},
                                                        {"volatile", Order::Relaxed}, {"acquire", Order::Acquire},
                                                        {"release", Order::Release},  {"acq_rel", Order::AcqRel},
                                                        {"sc", Order::SeqCst}};
  static const std::map<std::string_view, Scope> scopes{
      {"cta", Scope::Block}, {"gpu", Scope::Device}, {"gl", Scope::Device}, {"sys", Scope::System}};
  static const std::set<std::string_view> ignored{"global", "shared", "b16", "b32", "b64",  "s16", "s32",
                                                  "s64",    "u16",    "u32", "u64", "pred", "ca",  "cg",
                                                  "cs",     "cv",     "wb",  "wt",  "lo",   "uni", "aligned"};
  if (orders.contains(qualifier) && !opcode.order) {
    opcode.order = orders.at(qualifier);
    if (qualifier == "volatile") opcode.scope = Scope::System;
  } else if (scopes.contains(qualifier) && !opcode.scope) {
    opcode.scope = scopes.at(qualifier);
  } else if (!ignored.contains(qualifier)) {
    opcode.others.push_back(qualifier);
  }
}

}  // namespace

Opcode read_opcode(Tokens& tokens) {
  static const std::map<std::string_view, std::string> proxies{
      {"tld", "texture"},    {"tex", "texture"},   {"suld", "surface"}, {"sust", "surface"},
      {"suatom", "surface"}, {"sured", "surface"}, {"cold", "constant"}};
  const size_t first = tokens.position();
  Opcode opcode{.name = tokens.word("an instruction")};
  while (tokens.accept(".")) classify(opcode, tokens.word("a qualifier").text);
  opcode.spelling = backquoted(tokens.spelling(first));
  if (const auto proxy = proxies.find(opcode.name.text); proxy != proxies.end()) {
    tokens.fail(opcode.name,
                opcode.spelling + " uses the " + proxy->second + " proxy, and PTX proxies are not modelled");
  }
  if (opcode.take("proxy")) {
    tokens.fail(opcode.name, opcode.spelling + " is a proxy fence, and PTX proxies are not modelled");
  }
  if (opcode.take("cluster")) tokens.fail(opcode.name, opcode.spelling + " has cluster scope, which is not modelled");
  return opcode;
}

}  // namespace gpubmc::litmus
