#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#include <cstdlib>

// NOLINTNEXTLINE(bugprone-exception-escape): a runner that cannot start may as well abort.
int main(int count, char** arguments) {
  // CTest names a compile cache. A test that is run by hand leaves the user's own alone.
  if (std::getenv("GPUBMC_CACHE_DIR") == nullptr) setenv("GPUBMC_NO_CACHE", "1", 1);
  return Catch::Session().run(count, arguments);
}
