#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "core/support/vector_clock.hpp"

using namespace gpubmc;

TEST_CASE("vector clocks that share nodes behave as separate maps") {
  std::mt19937 random(1);
  const std::array<uint32_t, 9> components{0, 1, 15, 16, 255, 256, 70'000, 1U << 28, UINT32_MAX};
  std::array<VectorClock, 4> clocks;
  std::array<std::map<uint32_t, uint32_t>, 4> maps;
  for (uint32_t step = 1; step < 2000; ++step) {
    const size_t to = random() % clocks.size();
    const size_t from = random() % clocks.size();
    const auto raise = [&](uint32_t component, uint32_t time) {
      maps[to][component] = std::max(maps[to][component], time);
    };
    if (const auto choice = random() % 8; choice == 0) {
      clocks[to] = {};
      maps[to] = {};
    } else if (choice == 1) {
      clocks[to] = clocks[from];
      maps[to] = maps[from];
    } else if (choice < 4) {
      clocks[to].join(clocks[from]);
      for (const auto& [component, time] : maps[from]) raise(component, time);
    } else {
      const uint32_t component = components[random() % components.size()];
      const auto time = static_cast<uint32_t>(random() % step);
      clocks[to].raise(component, time);
      raise(component, time);
    }
    for (size_t at = 0; at < clocks.size(); ++at) {
      for (const uint32_t component : components) REQUIRE(clocks[at][component] == maps[at][component]);
    }
  }
}
