// Devices, memory, plain references and expected errors, for the host side of the tests.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "hccl/hccl.h"
#include "kernels/launches.hpp"

using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::int32_t>;
using Dimensions = std::array<std::int64_t, 5>;

inline constexpr ElementType kAllTypes[] = {ElementType::I8,  ElementType::U8,   ElementType::I16, ElementType::U16,
                                            ElementType::I32, ElementType::U32,  ElementType::I64, ElementType::U64,
                                            ElementType::F16, ElementType::BF16, ElementType::F32};
inline constexpr ElementType kAtomicTypes[] = {ElementType::I8,  ElementType::I16,  ElementType::I32,
                                               ElementType::F16, ElementType::BF16, ElementType::F32};

bool is_950();
/// Waits for the current device.
void finish();

/// Elements on the host. Writing one rounds or wraps it as its type does.
struct Elements {
  Elements(ElementType element, std::int64_t count) : type(element), bytes(count * size_of(element)) {}

  std::int64_t count() const { return bytes.size() / size_of(type); }
  double get(std::int64_t index) const;
  void set(std::int64_t index, double value);
  void copy(std::int64_t index, const Elements& from, std::int64_t from_index);

  ElementType type;
  Bytes bytes;
};

class Random {
 public:
  int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool flip() { return between(0, 1) == 1; }
  Elements bits(ElementType type, std::int64_t count);
  Elements integers(ElementType type, std::int64_t count, int least, int most);
  /// Strides with gaps, and the outer dimensions in any order. `inner` is the dimension of stride 1.
  View view(const Dimensions& shape, int inner = 4);

 private:
  std::mt19937 engine_{2024};
};

View matrix_view(void* data, std::int64_t rows, std::int64_t cols, std::int64_t pitch);
View at(void* data, View view);
/// Elements from the first to the last, gaps included.
std::int64_t span_of(const View& view);
/// Visits the indices of `a`'s shape in order, with the offset of each in both views.
void for_each_element(const View& a, const View& b, const std::function<void(std::int64_t, std::int64_t)>& visit);

void upload(void* device, const void* host, std::size_t bytes);
inline void upload(void* device, const Elements& elements) {
  upload(device, elements.bytes.data(), elements.bytes.size());
}
/// Waits for the current device first.
void download(void* host, const void* device, std::size_t bytes);
Words words_at(const void* device, std::size_t count);
testing::AssertionResult holds(const void* device, const Elements& expected);

/// An allocation of exactly the size asked for, which starts as zeros or as the given contents.
class DeviceMemory {
 public:
  explicit DeviceMemory(std::size_t bytes);
  explicit DeviceMemory(const Elements& elements);
  explicit DeviceMemory(const Words& words);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  template <typename T = void>
  T* data() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
};

/// Several devices of this process in one communicator, with a stream each. Device 0 is current between calls.
class Ranks {
 public:
  static constexpr std::size_t kWindowBytes = 4 << 20;

  explicit Ranks(int count);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  HcclComm comm(int rank) const { return comms_[rank]; }
  /// The window of `owner`, at the address under which `user` reaches it.
  template <typename T = std::uint8_t>
  T* window(int owner, int user) const {
    return static_cast<T*>(windows_[user][owner]);
  }
  void on(int rank, const std::function<void(aclrtStream)>& launch) const;
  void finish() const;

 private:
  std::vector<HcclComm> comms_;
  std::vector<aclrtStream> streams_;
  std::vector<std::array<void*, kMaxRanks>> windows_;
};

/// The launch must end the program with status 3 and a message that has all `words`, and that names a line of a kernel
/// on which `instruction` stands.
void expect_error(const std::function<void()>& launch, const std::string& instruction,
                  const std::vector<std::string>& words);
/// Runs the launch and returns what it printed to standard error.
std::string warnings_of(const std::function<void()>& launch);

/// As the 910 loads without a PadValue: the rest of each line's last block gets the line's first element.
void fill_tails(Elements& tile, int lines, int length, int pitch);
