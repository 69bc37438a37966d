#include "check/shadow.hpp"

namespace tilepod::check {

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
  if (record.is_write()) writes_.sweep(extent, is_replaced);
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
