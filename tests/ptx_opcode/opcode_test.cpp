// The decoder of PTX opcodes, by itself: what each part decodes to, what remains, and the way back to text.
#include "frontend/ptx_opcode/opcode.hpp"

#include <catch2/catch.hpp>

namespace gpubmc::ptx_opcode {
namespace {

using Texts = std::vector<std::string>;

// "ORDER[ SCOPE][ +REMAINING]..."
std::string ordering_of(const std::string& text, Grammar grammar = Grammar::Ptx) {
  Opcode opcode(text, grammar);
  const Ordering ordering = opcode.take_ordering();
  std::string result(gpubmc::name(ordering.order));
  if (ordering.scope) result.append(" ").append(gpubmc::name(*ordering.scope));
  for (const std::string& qualifier : opcode.remaining()) result += " +" + qualifier;
  return result;
}

TEST_CASE("an opcode comes apart into all its parts") {
  Opcode opcode("atom.acq_rel.sys.shared::cta.min.noftz.L2::cache_hint.u32");
  CHECK(opcode.name() == "atom");
  CHECK(opcode.family() == Family::Atomic);
  CHECK(opcode.proxy() == Proxy::Generic);
  CHECK(opcode.take_ordering() == Ordering{Order::AcqRel, Scope::System});
  CHECK(opcode.take_space() == StateSpace::Shared);
  const std::optional<Type> type = opcode.take_type();
  CHECK(type == Type{Type::Kind::Unsigned, 32});
  CHECK(opcode.take_update(type) == Update::UMin);
  opcode.drop_cache_hints();
  CHECK(opcode.remaining() == Texts{"noftz"});
  CHECK(opcode.take_space() == StateSpace::Generic);
  CHECK_FALSE(opcode.take_type());
}

TEST_CASE("any text can be decoded") {
  CHECK(Opcode(".reg.b32").name() == ".reg");
  CHECK(Opcode("").remaining().empty());
  CHECK(Opcode("ld..u32.").remaining() == Texts{"", "u32", ""});
  CHECK(Opcode("cp.async").family() == Family::Other);
}

TEST_CASE("orders and scopes, with PTX's defaults") {
  const auto [text, decoded] = GENERATE(table<std::string, std::string>({
      {"ld", "plain"},
      {"st.weak", "plain"},
      {"ld.volatile", "relaxed system"},
      {"ld.acquire.cta", "acquire block"},
      {"st.gpu.release", "release device"},
      {"ld.acquire", "acquire"},
      {"atom", "relaxed device"},
      {"red.release", "release device"},
      {"atom.sys", "relaxed system"},
      {"fence.gpu", "acq_rel device"},
      {"fence.sc.cta", "seq_cst block"},
      {"fence.acquire.sys", "acquire system"},
      {"membar.gl", "seq_cst device"},
      {"membar", "seq_cst"},
      // What the instruction cannot have remains.
      {"ld.gpu", "plain +gpu"},
      {"ld.release.gpu", "plain +release +gpu"},
      {"ld.volatile.gpu", "relaxed system +gpu"},
      {"ld.relaxed.acquire.cta.sys", "relaxed block +acquire +sys"},
      {"atom.volatile", "relaxed device +volatile"},
      {"atom.sc", "relaxed device +sc"},
      {"fence.gl", "acq_rel +gl"},
      {"fence.relaxed.gpu", "acq_rel device +relaxed"},
      {"membar.sc.sys", "seq_cst system +sc"},
      {"atom.cluster", "relaxed cluster"},
      {"bar.cta.sync", "plain +cta +sync"},
  }));
  CAPTURE(text);
  CHECK(ordering_of(text) == decoded);
}

TEST_CASE("a litmus test may give any instruction any order and scope") {
  CHECK(ordering_of("ld.sc.gl", Grammar::Litmus) == "seq_cst device");
  CHECK(ordering_of("st.weak.cta", Grammar::Litmus) == "plain block");
  CHECK(ordering_of("ld.cta.volatile", Grammar::Litmus) == "relaxed system");
  CHECK(ordering_of("ld.volatile.cta", Grammar::Litmus) == "relaxed system +cta");
  CHECK(ordering_of("atom", Grammar::Litmus) == "relaxed device");
}

TEST_CASE("proxies and clusters are recognised") {
  CHECK(name(Opcode("tex.2d").proxy()) == "texture");
  CHECK(Opcode("sust.weak").proxy() == Proxy::Surface);
  CHECK(Opcode("fence.proxy.alias").is_proxy_fence());
}

TEST_CASE("types") {
  CHECK(type_named("s8") == Type{Type::Kind::Signed, 8});
  CHECK(type_named("b128") == Type{Type::Kind::Bits, 128});
  CHECK(type_named("bf16x2") == Type{Type::Kind::BrainFloat, 16, 2});
  CHECK(type_named("pred") == Type{Type::Kind::Predicate, 1});
  for (const char* other : {"", "u", "u24", "u16x2", "f8", "sys", "s-8", "u99999999999"})
    CHECK_FALSE(type_named(other));
  Opcode conversion("cvt.rn.f32.s64");
  CHECK(conversion.take_type() == Type{Type::Kind::Float, 32});
  CHECK(conversion.take_type() == Type{Type::Kind::Signed, 64});
}

TEST_CASE("the type decides whether min and max are signed") {
  const auto update = [](const std::string& text, Grammar grammar = Grammar::Ptx) {
    Opcode opcode(text, grammar);
    return opcode.take_update(opcode.take_type());
  };
  CHECK(update("atom.min.s32") == Update::SMin);
  CHECK(update("red.max.u64") == Update::UMax);
  CHECK(update("atom.max.f16") == Update::SMax);
  CHECK(update("atom.min") == Update::SMin);
  CHECK(update("atom.add.u32") == Update::Add);
  CHECK_FALSE(update("atom.sub.u32"));
  CHECK(update("atom.sub.u32", Grammar::Litmus) == Update::Sub);
  CHECK(Opcode("atom.cas.b32").take_compare_exchange());
  CHECK_FALSE(Opcode("red.cas.b32").take_compare_exchange());
}

TEST_CASE("what is spelt decodes to what was asked for") {
  const Opcode opcode(GENERATE("ld.u32", "st.volatile.u32", "atom.add.u32", "red.add.u32", "fence"));
  REQUIRE_FALSE(opcode.portable_orders().empty());
  for (const Order order : opcode.portable_orders()) {
    for (const Scope scope : {Scope::Block, Scope::Device, Scope::System})
      CHECK(Opcode(opcode.with_ordering(order, scope)).take_ordering() == Ordering{order, scope});
  }
}

TEST_CASE("spellings") {
  CHECK(Opcode("ld.volatile.global.cg.L2::128B.u32").with_ordering(Order::Acquire, Scope::Device) ==
        "ld.acquire.gpu.global.L2::128B.u32");
  CHECK(Opcode("fence").with_ordering(Order::SeqCst, Scope::Warp) == "fence.sc.cta");
  CHECK(Opcode("membar").spell(Scope::Device) == "gl");
  CHECK(Opcode("membar").portable_orders().empty());
  CHECK(Opcode("red").portable_orders() == std::vector{Order::Relaxed, Order::Release});
  CHECK(Opcode("st.release.gpu.u32").offset_of("gpu") == 10U);
}

}  // namespace
}  // namespace gpubmc::ptx_opcode
