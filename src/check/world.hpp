// What all actors of one program share.
#pragma once

#include "check/conflicts.hpp"
#include "check/shared_buffers.hpp"

namespace tilepod::check {

/// Releases by key. Old ones are merged, and a receiver that comes so late learns too much.
class Mailbox {
 public:
  void send(std::uint64_t key, const Release& release);
  void receive(std::uint64_t key, Timeline& receiver, Lane lane = kScalar) const;

 private:
  static constexpr std::size_t kMaxKeys = 1024;

  std::unordered_map<std::uint64_t, Clock> sent_;
  std::deque<std::uint64_t> keys_;
  Clock forgotten_;
};

class World {
 public:
  explicit World(Findings& all_findings) : findings(all_findings), conflicts(all_findings) {}

  /// Null for memory that tilepod did not allocate.
  Allocation* find(std::uint32_t buffer);
  void allocate(const events::Allocation& facts, Timeline& host);
  void carve(const events::WindowPart& part, Timeline& host);
  /// The garbage that kernels have stored, and that nothing has read since.
  void report_unread_garbage();
  const std::unordered_map<std::uint32_t, Allocation>& allocations() const { return allocations_; }

  Findings& findings;
  Conflicts conflicts;
  SlotPool slots;
  Mailbox mailbox;
  std::unordered_map<std::uint64_t, SharedBuffers> shared_buffers;  // by block

 private:
  static constexpr std::size_t kMaxFreed = 1024;

  std::unordered_map<std::uint32_t, Allocation> allocations_;
  std::deque<std::uint32_t> freed_;
};

}  // namespace tilepod::check
