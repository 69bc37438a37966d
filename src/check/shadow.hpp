// The accesses to one allocation that later ones could still conflict with.
#pragma once

#include "check/extent_index.hpp"
#include "check/timeline.hpp"

namespace tilepod::check {

using events::Use;

/// The way an access takes to memory.
enum class Route : std::uint8_t {
  Direct,    // a pipe, a DMA engine or a host
  Cached,    // a plain load or store
  Uncached,  // ld_dev, st_dev and scalar atomics
  Signal,    // TNOTIFY
};

/// The return of a dirty cache line to memory.
struct WriteBack {
  ActionPtr action;  // null while the line is dirty
  /// A poll that saw the store before then, which only a CPU allows.
  ActionPtr early_reader;
};

/// The chip writes each aligned block of this size at once, and the blocks of a store in any order.
inline constexpr std::int64_t kBytesWrittenAtOnce = 512;

/// A block of a store in which a poll has seen a word. Whoever comes after the poll may rely on the whole block.
struct VouchedBlock {
  std::int64_t begin;
  Stamp poll;
};

/// A write of one word over and over, which is how flags are cleared.
struct Fill {
  std::int32_t word;
  ActionPtr action;
  std::uint64_t order;
};

struct Record {
  ActionPtr action;
  Use use;
  Route route = Route::Direct;
  /// For a read: it may be a poll, which is meant to meet writes.
  bool may_poll = false;
  bool is_volatile = false;
  std::uint64_t digest = 0;  // of what was written; 0 if unknown
  std::shared_ptr<WriteBack> write_back = {};
  std::uint64_t order = 0;  // among all records
  Range span = {};
  bool is_first = false;  // its bytes held no data before
  std::vector<VouchedBlock> vouched = {};
  ActionPtr start = {};  // the store's start, which seen_in_part makes when it is first needed
  std::shared_ptr<const Fill> fill = {};
  std::shared_ptr<const Fill> replaced_fill = {};  // what all its bytes held before, which a wait could have seen

  bool is_write() const { return use != Use::Read; }
  /// What a reader learns who sees all of this write.
  const Action& visible() const { return write_back && write_back->action ? *write_back->action : *action; }
  /// The same for one who sees a word of it. That may be only that it has started.
  const ActionPtr& seen_in_part();
  /// Notes that `poller` has seen the block with this word. Call it once that has acquired seen_in_part().
  void vouch_for(Range word, Timeline& poller);
  bool is_vouched_for(const Extent& own, const Extent& wanted, const Past& past) const;
  bool is_visible_to(const Past& past) const {
    return (!write_back || write_back->action) && past.knows(visible().stamp);
  }
};

class Shadow {
 public:
  /// Calls `visit(extent, record)` for every record that may touch `wanted`, and for some that do not.
  template <typename Visit>
  void for_each_write(const Extent& wanted, Visit visit) {
    writes_.sweep(wanted, [&](const Extent& extent, Record& record) { return visit(extent, record), false; });
  }
  template <typename Visit>
  void for_each_read(const Extent& wanted, Visit visit) {
    reads_.sweep(wanted, [&](const Extent& extent, Record& record) { return visit(extent, record), false; });
  }

  /// A quick test that may miss. It spares the readers of a matrix that was uploaded row by row a look at each row.
  bool are_writes_visible_to(const Past& past) const {
    return !has_many_writers_ &&
           std::ranges::all_of(latest_writes_, [&past](Stamp stamp) { return past.knows(stamp); });
  }

  /// Forgets the records that this one follows and stands in for.
  void add(const Extent& extent, Record record);

 private:
  void note_writer(const Record& write);

  ExtentIndex<Record> writes_;
  ExtentIndex<Record> reads_;
  std::vector<Stamp> latest_writes_;  // of each lane that has written
  bool has_many_writers_ = false;
};

}  // namespace tilepod::check
