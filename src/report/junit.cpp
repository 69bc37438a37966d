#include "report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/markup.hpp"

namespace tilepod::report {

std::string junit_of(std::string_view command, const std::vector<TestCase>& cases) {
  using enum TestCase::Outcome;
  std::string text;
  double seconds = 0;
  for (const TestCase& test : cases) {
    seconds += test.seconds;
    text += fmt::format(R"(    <testcase classname="tilepod.{}" name="{}" time="{:.3f}">)", command, escaped(test.name),
                        test.seconds);
    if (test.outcome != Pass) {
      text += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", test.outcome == Failure ? "failure" : "error",
                          escaped(test.message), escaped(test.output));
    } else if (!test.output.empty()) {
      text += fmt::format("<system-out>{}</system-out>", escaped(test.output));
    }
    text += "</testcase>\n";
  }
  const std::string counts = fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", cases.size(),
                                         std::ranges::count(cases, Failure, &TestCase::outcome),
                                         std::ranges::count(cases, Error, &TestCase::outcome), seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"tilepod {1}\" {0}>\n{2}  "
      "</testsuite>\n</testsuites>\n",
      counts, command, text);
}

}  // namespace tilepod::report
