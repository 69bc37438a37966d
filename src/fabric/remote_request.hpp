// What one process asks of a window that it cannot map.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "tilepod/isa/registers.hpp"

namespace tilepod::fabric {

enum class Verb : std::uint8_t { Read, Write, Add, Max, Min, FetchAdd };

constexpr Verb verb_of(isa::Combination how) {
  return static_cast<Verb>(static_cast<int>(Verb::Add) + static_cast<int>(how));
}
constexpr isa::Combination combination_of(Verb verb) {
  return verb == Verb::Max ? isa::Combination::Max : verb == Verb::Min ? isa::Combination::Min : isa::Combination::Add;
}

/// `rows` of `row_bytes`, `pitch` apart. Their data travels packed.
struct RemoteRows {
  /// One message carries no more, so that even a slow link answers long before it is taken for cut.
  static constexpr std::int64_t kMostBytes = 4 << 20;
  /// From this size on, plain rows that travel alone are sent from their place and received into it.
  static constexpr std::int64_t kLeastDirectBytes = 128 << 10;

  Verb verb;
  ElementType element;
  std::uint32_t window;
  std::int64_t offset;
  std::int64_t rows;
  std::int64_t row_bytes;
  std::int64_t pitch;

  std::int64_t bytes() const { return rows * row_bytes; }
  std::int64_t bytes_sent() const { return verb == Verb::Read ? 0 : bytes(); }
  std::int64_t bytes_returned() const { return verb == Verb::Read || verb == Verb::FetchAdd ? bytes() : 0; }
  bool is_direct() const { return verb <= Verb::Write && rows == 1 && row_bytes >= kLeastDirectBytes; }
};

struct RemoteRequest {
  RemoteRows rows;
  std::byte* data;
  std::atomic<std::int64_t>* pending;  // falls by one when the owner has done it
};

inline std::shared_ptr<std::byte[]> uninitialised_bytes(std::size_t count) {
  return std::shared_ptr<std::byte[]>(new std::byte[count]);
}

}  // namespace tilepod::fabric
