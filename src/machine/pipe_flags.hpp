// The flags between the pipes of one core.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>
#include "tilepod/isa/units.hpp"

namespace tilepod::machine {

/// Operations take effect when they are issued, so flags order nothing here. They are counted to find the waits that
/// would never end.
class PipeFlags {
 public:
  static constexpr int kIds = 8;

  struct Name {
    isa::Pipe source;
    isa::Pipe destination;
    int id;

    bool operator==(const Name&) const = default;
  };

  /// A wait that came before its set.
  struct Stall {
    Name flag;
    const void* site;
    bool has_work_behind = false;
  };

  bool is_set(const Name& flag) const { return sets_[index_of(flag)] > 0; }

  /// Returns the wait that it ends, if one came first.
  std::optional<Stall> set(const Name& flag) {
    if (sets_[index_of(flag)]++ >= 0) [[likely]]
      return std::nullopt;
    const auto found = std::ranges::find(stalls_, flag, &Stall::flag);
    const Stall stall = *found;
    stalls_.erase(found);
    return stall;
  }

  void wait(const Name& flag, const void* site) {
    if (--sets_[index_of(flag)] < 0) stalls_.push_back({flag, site});
  }

  void note_work(isa::Pipe pipe) {
    for (Stall& stall : stalls_) stall.has_work_behind |= stall.flag.destination == pipe;
  }

  const std::vector<Stall>& stalls() const { return stalls_; }
  int draw_id(isa::Pipe source, isa::Pipe destination) {
    return next_ids_[index_of({source, destination, 0}) / kIds]++ % kIds;
  }

 private:
  static constexpr int kPipes = 7;

  static int index_of(const Name& flag) {
    const auto index = [](isa::Pipe pipe) { return std::min(static_cast<int>(pipe), kPipes - 1); };
    return (index(flag.source) * kPipes + index(flag.destination)) * kIds + flag.id;
  }

  std::array<std::int32_t, kPipes * kPipes * kIds> sets_{};
  std::array<std::uint8_t, kPipes * kPipes> next_ids_{};
  std::vector<Stall> stalls_;
};

}  // namespace tilepod::machine
