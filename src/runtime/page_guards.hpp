// Makes the host's own loads and stores fault where they are mistakes, so that a checked job can see them: in device
// memory while the device is idle, and in pinned memory that a stream has yet to copy.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <span>

#include "events/event.hpp"
#include "fabric/buffer.hpp"

namespace tilepod::runtime {

/// Pages are closed as the host leaves a call, and opened before the runtime or a kernel needs them.
class PageGuards {
 public:
  void enter_call();
  void leave_call(const void* site, bool closes_pages);
  static bool is_in_call() { return is_in_call_; }

  void note_allocation(const fabric::Buffer& buffer);
  void open(const fabric::Buffer& buffer);
  void forget(const fabric::Buffer& buffer);
  /// Around each task of any stream.
  void begin_task();
  void end_task();
  /// `use` is what the stream does with the bytes. Returns a ticket for `end_copy`.
  std::uint64_t begin_copy(const fabric::Buffer& pinned, std::span<std::byte> bytes, events::Use use);
  void end_copy(const fabric::Buffer& pinned, std::uint64_t ticket);

  /// Lets the access through, if these guards have caused its fault.
  bool let_through(const fabric::Buffer& buffer, const void* address);

 private:
  struct Copy {
    const fabric::Buffer* buffer;
    std::span<std::byte> bytes;
    events::Use use;
    bool is_closed = false;
  };

  static inline thread_local bool is_in_call_ = false;

  std::recursive_mutex mutex_;
  int calls_ = 0;
  int tasks_ = 0;
  std::set<const fabric::Buffer*> open_;
  std::set<const fabric::Buffer*> closed_;
  std::map<const void*, int> closings_;  // by the site of the call
  std::map<std::uint64_t, Copy> copies_;
  std::uint64_t tickets_ = 0;
};

}  // namespace tilepod::runtime
