#pragma once

#include <gtest/gtest.h>

#include "../support/device.hpp"

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    CHECK(aclrtSetDevice(0));
  }
  static void finish() { CHECK(aclrtSynchronizeDevice()); }
};

#define EXPECT_STOP(launch, message) EXPECT_EXIT((launch, finish()), testing::ExitedWithCode(3), message)
