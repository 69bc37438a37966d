// The scalar unit's cache under --reorder. A line stays until a dcci or the kernel's end.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "events/event.hpp"

namespace tilepod::machine {

class Core;

/// A kernel's own code reads and writes memory itself. So a line that differs from memory is swapped in for as long as
/// that code runs, and in a turn, so that nobody else sees it.
class LineCache {
 public:
  explicit LineCache(Core& core) : core_(core) {}

  /// Before a cached load or store.
  void access(const void* address, std::size_t bytes, events::Use use);
  /// For a hook that may have lost the turn: a copy of a struct has two hooks, and only then the copy.
  void repeat_last_access();
  /// These give memory its own bytes back.
  void hide_from_others();
  void hide_from_operation() {
    hide_from_others();
    last_ = {};
  }
  /// These write dirty lines back whole, and forget the lines.
  void clean(const void* address);
  void clean_all();

 private:
  static constexpr std::size_t kLineBytes = 64;

  struct Line {
    std::array<std::byte, kLineBytes> other_bytes;  // the cache's, or memory's while it is shown
    bool is_dirty = false;
    bool is_shown = false;
  };
  struct Access {
    std::byte* first = nullptr;
    std::size_t bytes = 0;
    events::Use use = events::Use::Read;
  };

  static std::byte* line_of(const void* address);
  void show(const Access& access);
  void write_back(std::byte* address, const Line& line);

  Core& core_;
  std::unordered_map<std::byte*, Line> lines_;
  std::vector<std::pair<std::byte*, Line*>> shown_;
  Access last_;
  bool is_last_hidden_ = false;
};

}  // namespace tilepod::machine
