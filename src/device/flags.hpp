// The flags and barriers between the pipes of one core.
#pragma once

#include <array>
#include <vector>

#include "tilepod/entry/operands.hpp"

namespace tilepod::device {

class Core;

const char* name_of(entry::Pipe pipe);

/// Instructions take effect when they are issued, so flags order nothing here. They are counted to find the waits that
/// would never end.
class Flags {
 public:
  using Pipe = entry::Pipe;
  static constexpr int kIds = 8;

  explicit Flags(Core& core) : core_(core) {}

  void set(Pipe source, Pipe destination, int id);
  void wait(Pipe source, Pipe destination, int id);
  int draw_id(Pipe source, Pipe destination);
  void barrier(Pipe pipe);
  /// Hangs, as the chip would, if a pipe waits for a flag that was never set.
  void drain_pipes(const char* at) {
    if (!stalls_.empty()) [[unlikely]]
      hang(at);
  }
  void note_work(Pipe pipe) {
    for (Stall& stall : stalls_) stall.has_work_behind |= stall.destination == pipe;
  }

  // The balanced flags inside an instruction, which are only reported.
  void report_set(Pipe source, Pipe destination, int id);
  void report_wait(Pipe source, Pipe destination, int id);
  void report_pair(Pipe source, Pipe destination, int id) {
    report_set(source, destination, id);
    report_wait(source, destination, id);
  }

 private:
  static constexpr int kPipes = 7;

  /// A wait that came before its set.
  struct Stall {
    Pipe source;
    Pipe destination;
    int id;
    const void* site;
    bool has_work_behind;
  };

  int pair_index(Pipe source, Pipe destination) const;
  std::int32_t& sets(Pipe source, Pipe destination, int id);
  void hang(const char* at);

  Core& core_;
  std::array<std::int32_t, kPipes * kPipes * kIds> sets_{};
  std::array<std::uint8_t, kPipes * kPipes> next_ids_{};
  std::vector<Stall> stalls_;
};

}  // namespace tilepod::device
