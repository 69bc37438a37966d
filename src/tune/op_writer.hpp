// Writes the ops that a kernel's instructions would give.
#pragma once

#include "timing/op.hpp"

namespace tilepod::tune {

class OpWriter {
 public:
  using Lane = timing::Lane;
  using OpKind = timing::OpKind;

  OpWriter(timing::OpList& ops, timing::Forms& forms) : ops_(&ops), forms_(&forms) {}

  /// The library's loops take about one branch for each instruction, and five for each row that it loads by itself.
  void add(const timing::Op& op) const {
    const std::uint64_t branches = op.has(timing::kRowByRow) ? std::uint64_t{5} * op.rows : 1;
    ops_->add(*forms_, op, {.branches = static_cast<std::uint16_t>(std::min(branches, timing::ScalarWork::kMost))});
  }
  void add_post(OpKind kind, Lane lane, std::int64_t post) const {
    add({.kind = kind, .lane = lane, .post = static_cast<std::uint32_t>(post)});
  }
  void add(OpKind kind, Lane lane, std::int64_t amount = 0, int detail = 0) const {
    add({.kind = kind,
         .lane = lane,
         .detail = static_cast<std::uint8_t>(detail),
         .amount = static_cast<std::uint64_t>(amount)});
  }
  /// A sweep over signals on the device.
  void add_word_read(std::int64_t words = 1) const {
    for (std::int64_t word = 0; word < words; ++word) add({.kind = OpKind::Read});
  }
  void set(Lane from, Lane to, int id) const { add(OpKind::SetFlag, from, id, to); }
  void wait(Lane from, Lane to, int id) const { add(OpKind::WaitFlag, from, id, to); }
  void hand_over(Lane from, Lane to, int id) const {
    set(from, to, id);
    wait(from, to, id);
  }
  /// A vector instruction on this many bytes, and the barrier that follows it.
  void compute(int sources, std::int64_t bytes) const {
    // The library's tiles all start in the same group of banks.
    add({.kind = OpKind::Compute,
         .lane = timing::kVector,
         .amount = static_cast<std::uint64_t>((bytes + 255) / 256),
         .conflicts = {static_cast<std::uint16_t>((sources - 1) * events::BankConflicts::kRepeats)}});
    add(OpKind::Barrier, timing::kVector);
  }

 private:
  timing::OpList* ops_;
  timing::Forms* forms_;
};

/// As ops::PingPong.
class Sides {
 public:
  Sides(OpWriter out, timing::Lane producer, timing::Lane consumer, int first_id = 0)
      : out_(out), producer_(producer), consumer_(consumer), first_id_(first_id) {}

  int claim() {
    side_ ^= 1;
    out_.wait(consumer_, producer_, first_id_ + side_);
    return side_;
  }
  void publish(int side) const { out_.set(producer_, consumer_, first_id_ + side); }
  void take(int side) const { out_.wait(producer_, consumer_, first_id_ + side); }
  void hand_over(int side) const { out_.hand_over(producer_, consumer_, first_id_ + side); }
  void release(int side) const { out_.set(consumer_, producer_, first_id_ + side); }

 private:
  OpWriter out_;
  timing::Lane producer_;
  timing::Lane consumer_;
  int first_id_;
  int side_ = 1;
};

}  // namespace tilepod::tune
