// Labels are equal exactly when their structures are.
#include <catch2/catch.hpp>
#include <map>
#include <random>
#include <set>

#include "encoder/reduce/labels.hpp"

namespace gpubmc::encoder {
namespace {

TEST_CASE("a multiset has one label, however it is put together") {
  using Multiset = std::map<Label, uint64_t>;
  std::mt19937 random(1);
  Labels labels;
  std::vector<std::pair<Label, Multiset>> built{{Labels::kEmpty, {}}};
  for (const Label element : {1U, 2U, 3U, 4U, 7U, 8U, 1000U, 0x80000000U})
    built.push_back({labels.singleton(element), {{element, 1}}});
  const size_t singletons = built.size();
  std::map<Multiset, Label> label_of;
  std::map<Label, Multiset> contents_of;
  for (int step = 0; step < 5000; ++step) {
    auto [label, contents] = built[random() % built.size()];
    const auto& [other, more] = built[random() % (step % 4 == 0 ? built.size() : singletons)];
    for (const auto& [element, count] : more) contents[element] += count;
    label = labels.sum(label, other);
    REQUIRE(label_of.try_emplace(contents, label).first->second == label);
    REQUIRE(contents_of.try_emplace(label, contents).first->second == contents);
    if (contents.size() < 6) built.emplace_back(label, contents);
  }
  CHECK(label_of.size() > 1000);
  CHECK(label_of.size() < 4500);
}

TEST_CASE("tuples differ by order, by length and by every bit") {
  Labels labels;
  const uint64_t high = uint64_t{1} << 63;
  const std::set distinct{labels.tuple(1, 2),       labels.tuple(2, 1),          labels.tuple(1, 2, 0),
                          labels.tuple(1, 2, 0, 0), labels.tuple(1, 2, 0, high), labels.tuple(1, 2 + high, 0, 0),
                          labels.singleton(1)};
  CHECK(distinct.size() == 7);
  CHECK(labels.tuple(1, 2, 3, 4, 5) == labels.tuple(1, 2, 3, 4, 5));
}

}  // namespace
}  // namespace gpubmc::encoder
