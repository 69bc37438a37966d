#include "check/shadow.hpp"

namespace tilepod::check {

std::vector<Record>& Shadow::Index::at(const Extent& extent) {
  return by_length_[static_cast<int>(std::bit_width(static_cast<std::uint64_t>(extent.span().size())))][extent];
}

void Shadow::add(const Extent& extent, Record record) {
  const Action& action = *record.action;
  const auto is_replaced = [&](const Extent& old_extent, const Record& old) {
    const bool shares_write_back = old.write_back && old.write_back == record.write_back;
    const bool is_earlier = shares_write_back || old.is_visible_to(action.past);
    // An atomic add hides no plain write, and a poll no plain read: more conflicts with those.
    const bool conflicts_as_widely =
        record.use == Use::Write || (old.use == record.use && (old.may_poll || !record.may_poll));
    return is_earlier && conflicts_as_widely && extent.covers(old_extent);
  };
  if (record.is_write()) {
    writes_.sweep(extent.span(), is_replaced);
    if (record.use == Use::Write) reads_.sweep(extent.span(), is_replaced);
    writes_.at(extent).push_back(std::move(record));
    return;
  }
  std::vector<Record>& readers = reads_.at(extent);
  // A pipe's later read of the same bytes is waited for no sooner than its earlier one.
  std::erase_if(readers, [&](const Record& old) {
    const Stamp stamp = old.action->stamp;
    return is_replaced(extent, old) ||
           (stamp.slot == action.stamp.slot && stamp.lane == action.stamp.lane && old.may_poll == record.may_poll);
  });
  readers.push_back(std::move(record));
}

}  // namespace tilepod::check
