// Two ends of a network in one process, over loopback.
#include "fabric/network.hpp"

#include <gtest/gtest.h>

#include "fabric/memory.hpp"

namespace tilepod::fabric {
namespace {

constexpr std::int64_t kWindowBytes = 4096;

class TwoEnds : public ::testing::Test {
 protected:
  void connect(const JobKey& key_of_guest) {
    for (int end = 0; end < 2; ++end) {
      ends_.push_back(std::make_unique<Network>(Network::Options{
          end, end == 0 ? JobKey{1, 2} : key_of_guest, true, false, [this]() -> const Job& { return job_; }, [] {},
          [this](int, Topic, std::string_view text) { outcome_ = text; }, [](int, const std::string&, bool) {},
          [this] { outcome_ = "stranger"; }}));
    }
    for (const auto& end : ends_) end->introduce({ends_[0]->address(), ends_[1]->address()});
    memory_.share(window_);
    ends_[0]->windows().expose(window_);
  }

  std::string write(std::int64_t offset, std::int64_t rows, std::int64_t row_bytes, std::int64_t pitch,
                    std::uint32_t window) {
    const RemoteRequest request{
        {Verb::Write, ElementType::U8, window, offset, rows, row_bytes, pitch}, ones_.data(), &pending_};
    ends_[1]->submit(0, {&request, 1});
    while (pending_ > 0 && outcome_.empty()) {
      for (const auto& end : ends_) end->serve(std::chrono::milliseconds(1));
    }
    return outcome_;
  }
  std::string write(std::int64_t offset, std::int64_t rows, std::int64_t row_bytes, std::int64_t pitch) {
    return write(offset, rows, row_bytes, pitch, window_.control->id);
  }
  std::int64_t bytes_written() const {
    return std::count(window_.data, window_.data + window_.mapped_bytes, std::byte{1});
  }

 private:
  Job job_;
  Memory memory_;
  Buffer& window_ = memory_.allocate({kWindowBytes, BufferKind::Window, 0, nullptr}, 0);
  std::vector<std::byte> ones_{2 * kWindowBytes, std::byte{1}};
  std::atomic<std::int64_t> pending_ = 1;
  std::string outcome_;
  std::vector<std::unique_ptr<Network>> ends_;
};

TEST_F(TwoEnds, RowsUpToTheLastByteArrive) {
  connect({1, 2});
  EXPECT_EQ(write(kWindowBytes - 10, 3, 10, -100), "");
  EXPECT_EQ(bytes_written(), 30);
}

TEST_F(TwoEnds, AnotherKeyIsRefused) {
  connect({1, 3});
  EXPECT_EQ(write(0, 1, 10, 0), "stranger");
  EXPECT_EQ(bytes_written(), 0);
}

TEST_F(TwoEnds, AnUnknownWindowIsRefused) {
  connect({1, 2});
  EXPECT_EQ(write(0, 1, 10, 0, 7), "it has no window 7");
}

using Rows = std::array<std::int64_t, 4>;
class OutOfBounds : public TwoEnds, public ::testing::WithParamInterface<Rows> {};

TEST_P(OutOfBounds, IsRefusedByTheOwner) {
  connect({1, 2});
  const auto [offset, rows, row_bytes, pitch] = GetParam();
  EXPECT_TRUE(write(offset, rows, row_bytes, pitch).ends_with("do not fit its window of 4096 bytes"));
  EXPECT_EQ(bytes_written(), 0);
}

INSTANTIATE_TEST_SUITE_P(Network, OutOfBounds,
                         ::testing::Values(Rows{kWindowBytes - 9, 1, 10, 0}, Rows{-1, 1, 10, 0},
                                           Rows{0, 2, 10, kWindowBytes}, Rows{50, 2, 10, -100},
                                           Rows{0, 3, 10, INT64_MIN}, Rows{INT64_MAX, 1, 10, 0}));

}  // namespace
}  // namespace tilepod::fabric
