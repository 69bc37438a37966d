// Results as JUnit XML.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilepod::report {

struct TestCase {
  enum class Outcome : std::uint8_t { Pass, Failure, Error };

  std::string name;
  Outcome outcome;
  std::string message;
  std::string output = {};
  double seconds = 0;
};

std::string junit_of(std::string_view command, const std::vector<TestCase>& cases);

}  // namespace tilepod::report
