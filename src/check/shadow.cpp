#include "check/shadow.hpp"

#include <algorithm>

namespace tilepod::check {

const ActionPtr& Record::seen_in_part() {
  if (write_back && write_back->action) return write_back->action;
  const bool is_one_block = span.begin / kBytesWrittenAtOnce == (span.end - 1) / kBytesWrittenAtOnce;
  if (route != Route::Direct || !action->who->is_core() || (is_one_block && !action->may_overtake)) return action;
  if (!start) {
    Action started = *action;
    started.stamp.lane = kScalar;
    if (action->stamp.lane == kScalar) started.past.own[kScalar] = --started.stamp.time;
    start = std::make_shared<Action>(std::move(started));
  }
  return start;
}

void Record::vouch_for(Range word, Timeline& poller) {
  if (!start || !poller.knows(start->stamp)) return;
  const std::int64_t begin = word.begin / kBytesWrittenAtOnce * kBytesWrittenAtOnce;
  const auto is_known = [&](const VouchedBlock& block) { return block.begin == begin && poller.knows(block.poll); };
  if (std::ranges::none_of(vouched, is_known)) vouched.push_back({begin, poller.release().stamp});
}

bool Record::is_vouched_for(const Extent& own, const Extent& wanted, const Past& past) const {
  const std::int64_t first =
      std::max(own.span().begin, wanted.span().begin) / kBytesWrittenAtOnce * kBytesWrittenAtOnce;
  const std::int64_t end = std::min(own.span().end, wanted.span().end);
  for (std::int64_t begin = first; begin < end; begin += kBytesWrittenAtOnce) {
    const Extent block(begin, kBytesWrittenAtOnce);
    const auto is_known = [&](const VouchedBlock& one) { return one.begin == begin && past.knows(one.poll); };
    if (own.overlap(block) && wanted.overlap(block) && std::ranges::none_of(vouched, is_known)) return false;
  }
  return true;
}

void Shadow::note_writer(const Record& write) {
  constexpr std::size_t kFewWriters = 8;
  const Stamp stamp = write.action->stamp;
  const auto known = std::ranges::find_if(
      latest_writes_, [stamp](Stamp old) { return old.slot == stamp.slot && old.lane == stamp.lane; });
  if (write.write_back || (known == latest_writes_.end() && latest_writes_.size() == kFewWriters)) {
    has_many_writers_ = true;
  } else if (known == latest_writes_.end()) {
    latest_writes_.push_back(stamp);
  } else {
    known->time = std::max(known->time, stamp.time);
  }
}

void Shadow::add(const Extent& extent, Record record) {
  const Action& action = *record.action;
  const auto is_replaced = [&](const Extent& old_extent, const Record& old) {
    const bool shares_write_back = old.write_back && old.write_back == record.write_back;
    const bool is_earlier = shares_write_back || old.is_visible_to(action.past) ||
                            (!old.vouched.empty() && old.is_vouched_for(old_extent, old_extent, action.past));
    // An atomic add replaces no plain write, and a poll no plain read, since those conflict with more.
    const bool conflicts_as_widely =
        record.use == Use::Write || (old.use == record.use && (old.may_poll || !record.may_poll));
    return is_earlier && conflicts_as_widely && extent.covers(old_extent);
  };
  if (record.is_write() && !has_many_writers_) note_writer(record);
  std::uint64_t latest = 0;
  const auto overwrite = [&](const Extent& old_extent, const Record& old) {
    if (record.use == Use::Write && old.order > latest && extent.overlap(old_extent)) {
      latest = old.order;
      record.replaced_fill = old.fill && old_extent.covers(extent) ? old.fill : nullptr;
    }
    return is_replaced(old_extent, old);
  };
  if (record.is_write()) writes_.sweep(extent, overwrite);
  if (record.use == Use::Write) reads_.sweep(extent, is_replaced);
  std::vector<Record>& alike = (record.is_write() ? writes_ : reads_).at(extent);
  const auto is_same_pipe = [&action](const Record& old) {
    return old.action->stamp.slot == action.stamp.slot && old.action->stamp.lane == action.stamp.lane;
  };
  // A pipe's later read of the same bytes is waited for no sooner than its earlier one, and so is its later add.
  if (!record.is_write()) {
    std::erase_if(alike, [&](const Record& old) {
      return is_replaced(extent, old) || (is_same_pipe(old) && old.may_poll == record.may_poll);
    });
  } else if (record.use == Use::AtomicAdd) {
    std::erase_if(alike, [&](const Record& old) {
      return is_same_pipe(old) && old.use == Use::AtomicAdd && old.route == record.route && !old.write_back;
    });
  }
  alike.push_back(std::move(record));
}

}  // namespace tilepod::check
