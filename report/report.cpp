#include "report/report.hpp"

#include <fmt/format.h>

namespace gpubmc::report {

std::string headline(const Explanation& finding) {
  const CallStack& stack = finding.sites[0].stack;
  return stack.empty() ? finding.message : fmt::format("{}:{}: {}", stack[0].file, stack[0].line, finding.message);
}

}  // namespace gpubmc::report
