// A harness for GoogleTest: one function runs on many ranks of one process.
#pragma once

#include <gtest/gtest-spi.h>

#include <functional>
#include <numeric>

#include "tilepod/entry/test_run.hpp"
#include "tilepod/testing/closeness.hpp"
#include "tilepod/testing/rank.hpp"

namespace tilepod::testing {
namespace internal {

using Outcome = ::testing::TestPartResult;

/// Keeps what one thread's assertions say. Once a rank has given up, the failures of the others only follow from it.
class OutcomeCollector : public ::testing::ScopedFakeTestPartResultReporter {
 public:
  explicit OutcomeCollector(std::vector<Outcome>& outcomes)
      : ScopedFakeTestPartResultReporter(INTERCEPT_ONLY_CURRENT_THREAD, nullptr), outcomes_(outcomes) {}

  void ReportTestPartResult(const Outcome& outcome) override {
    if (outcome.passed() || entry::test_run_is_abandoned()) return;
    outcomes_.push_back(outcome);
    if (!outcome.nonfatally_failed()) entry::abandon_test_run();
  }

 private:
  std::vector<Outcome>& outcomes_;
};

class RankRun {
 public:
  RankRun(int count, std::function<void(Rank&)> body, const char* file, int line)
      : body_(std::move(body)), file_(file), line_(line), comms_(count), ranks_(count), outcomes_(count) {
    std::vector<int32_t> devices(count);
    std::iota(devices.begin(), devices.end(), 0);
    entry::provide_devices(count);
    ops::check(HcclCommInitAll(count, devices.data(), comms_.data()), "HcclCommInitAll");
  }
  ~RankRun() {
    ranks_.clear();
    for (HcclComm comm : comms_) HcclCommDestroy(comm);
  }
  RankRun(const RankRun&) = delete;
  RankRun& operator=(const RankRun&) = delete;

  void run() {
    const auto on_thread = [](void* self, int rank) { static_cast<RankRun*>(self)->run_rank(rank); };
    const std::string report = entry::run_test_ranks(static_cast<int>(ranks_.size()), on_thread, this);
    for (size_t rank = 0; rank < ranks_.size(); ++rank) {
      for (const Outcome& outcome : outcomes_[rank]) {
        const std::string text =
            "rank " + std::to_string(rank) + " of " + std::to_string(ranks_.size()) + ": " + outcome.message();
        tell({outcome.type(), outcome.file_name(), outcome.line_number(), text.c_str()});
      }
    }
    if (!report.empty()) tell(failure(report));
  }

 private:
  Outcome failure(const std::string& text) const { return {Outcome::kFatalFailure, file_, line_, text.c_str()}; }

  static void tell(const Outcome& outcome) {
    GTEST_MESSAGE_AT_(outcome.file_name(), outcome.line_number(), outcome.message(), outcome.type());
  }

  void run_rank(int rank) {
    OutcomeCollector collector(outcomes_[rank]);
    try {
      ops::check(aclrtSetDevice(rank), "aclrtSetDevice");
      ranks_[rank] = std::make_unique<Rank>(comms_[rank]);
      body_(*ranks_[rank]);
    } catch (const std::exception& error) {
      collector.ReportTestPartResult(failure(error.what()));
    } catch (...) {
      collector.ReportTestPartResult(failure("an exception that is no std::exception was thrown"));
    }
    aclrtSynchronizeDevice();  // it fails only in an abandoned test run, and drains the streams even then
  }

  std::function<void(Rank&)> body_;
  const char* file_;
  int line_;
  std::vector<HcclComm> comms_;
  std::vector<std::unique_ptr<Rank>> ranks_;
  std::vector<std::vector<Outcome>> outcomes_;
};

}  // namespace internal

/// Calls `body` on a thread for each rank, and returns when they and their kernels have ended. Failures name their
/// rank. A failed ASSERT, an exception, a kernel's fault or a deadlock fails the test and releases the other ranks.
inline void run_on_ranks(int count, std::function<void(Rank&)> body, const char* file = __builtin_FILE(),
                         int line = __builtin_LINE()) {
  if (count < 1 || count > ops::kMaxRanks)
    ops::internal::refuse("a test runs on 1 to ", ops::kMaxRanks, " ranks, not ", count);
  internal::RankRun(count, std::move(body), file, line).run();
}

}  // namespace tilepod::testing
