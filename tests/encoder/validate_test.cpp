// The validator accepts what the unroller and the reductions make, and names each invariant that is broken.
#include <catch2/catch.hpp>

#include "encoder/program/validate.hpp"
#include "tests/encoder/programs.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using encoder::Node;
using encoder::Term;

struct Fixture {
  Code code = lock(1, 2, release);
  encoder::Program program = unrolled(code);
  Node& access = *std::ranges::find(program.nodes, Node::Kind::Access, &Node::kind);
};

TEST_CASE_METHOD(Fixture, "a program with a broken structure is refused") {
  REQUIRE_NOTHROW(validate(program, "test"));
  const auto is_refused = [&](const std::string& claim) {
    CHECK_THROWS_WITH(validate(program, "the test"), Contains("after the test") && Contains(claim));
  };
  SECTION("a link that goes back") {
    std::swap(program.links[0].from, program.links[0].to);
    is_refused("lower id to a higher");
  }
  SECTION("a wide guard") {
    access.guard = Term::constant(1, 8);
    is_refused("guards are Booleans");
  }
  SECTION("a value of another width") {
    access.stored = Term::constant(1, 8);
    is_refused("as wide as it is");
  }
  SECTION("an empty range") {
    access.extent.range = {};
    is_refused("room for it");
  }
  SECTION("an object without contents") {
    program.initial.clear();
    is_refused("initial contents");
  }
  SECTION("a symmetry order that has one write twice") {
    program.derived.symmetry_orders.at(0).writes.at(1) = program.derived.symmetry_orders[0].writes[0];
    is_refused("distinct");
  }
}

TEST_CASE_METHOD(Fixture, "a model that breaks an invariant is refused") {
  encoder::Valuation model(*program.terms);
  REQUIRE_NOTHROW(validate(program, model));
  SECTION("an access outside its range") {
    access.extent.offset = Term::constant(4, 64);
    CHECK_THROWS_WITH(validate(program, model), Contains("within its range"));
  }
  SECTION("a write that is not executed") {
    access.guard = encoder::kFalse;
    CHECK_THROWS_WITH(validate(program, model), Contains("only if it is executed"));
  }
  SECTION("two endings of one thread") {
    program.stops.assign(2, {.guard = encoder::kTrue});
    CHECK_THROWS_WITH(validate(program, model), Contains("at most one way"));
  }
}

}  // namespace
}  // namespace gpubmc::test
