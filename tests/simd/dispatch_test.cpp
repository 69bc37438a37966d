#include "simd/dispatch.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>

namespace tilepod::simd {
namespace {

class Dispatch : public testing::Test {
 protected:
  void TearDown() override { unsetenv("TILEPOD_SIMD"); }

  static void select_by_environment(const char* value) {
    setenv("TILEPOD_SIMD", value, 1);
    select_target_from_environment();
  }
};

TEST_F(Dispatch, EnvironmentSelectsEachSupportedTarget) {
  for (const char* target : supported_targets()) {
    select_by_environment(target);
    EXPECT_STREQ(target_name(), target);
  }
}

TEST_F(Dispatch, UnsetOrEmptyEnvironmentSelectsTheBest) {
  select_target("baseline");
  select_by_environment("");
  EXPECT_STREQ(target_name(), supported_targets().front());
  select_target("baseline");
  unsetenv("TILEPOD_SIMD");
  select_target_from_environment();
  EXPECT_STREQ(target_name(), supported_targets().front());
}

TEST_F(Dispatch, RefusalNamesTheValueAndTheChoices) {
  const char* foreign = std::string_view(supported_targets().front()).starts_with("neon") ? "avx2" : "neon";
  select_target("baseline");
  for (const char* value : {"mmx", foreign}) {
    try {
      select_by_environment(value);
      ADD_FAILURE() << value << " was accepted";
    } catch (const std::invalid_argument& error) {
      std::vector<const char*> words = supported_targets();
      words.insert(words.end(), {"TILEPOD_SIMD", value});
      for (const char* word : words) EXPECT_PRED_FORMAT2(testing::IsSubstring, word, error.what());
    }
    EXPECT_STREQ(target_name(), "baseline");
  }
}

}  // namespace
}  // namespace tilepod::simd
