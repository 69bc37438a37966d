// The ops of a job's cores, and what they refer to.
#pragma once

#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

#include "chip/system.hpp"
#include "events/op.hpp"

namespace tilepod::timing {

using events::Cost;
using events::kUnitFlagId;
using events::Lane;
using events::lane_of;
using events::Op;
using events::OpKind;
using events::ScalarWork;
using enum events::Lane;
using enum events::OpTrait;

/// Numbers the forms of ops. A form is an op without its place, which is what differs each time: see OpList::Place.
class Forms {
 public:
  static constexpr std::uint32_t kNothing = 0;

  std::uint32_t number_of(const Op& form) {
    std::uint32_t& recent = recent_[Hash{}(form) % recent_.size()];
    return forms_[recent] == form ? recent : recent = find_or_add(form);
  }
  const Op& operator[](std::uint32_t number) const { return forms_[number]; }
  std::uint32_t size() const { return forms_.size(); }

  /// For a copy that is to be replayed.
  template <typename Edit>
  void change_each(const Edit& edit) {
    for (Op& form : forms_) edit(form);
    numbers_.clear();
  }

 private:
  struct Hash {
    std::size_t operator()(const Op& op) const {
      const std::uint64_t head = static_cast<std::uint64_t>(op.kind) << 56 | std::uint64_t{op.lane} << 48 |
                                 std::uint64_t{op.detail} << 40 | std::uint64_t{op.traits} << 32 | op.site;
      const std::uint64_t rest = op.amount ^ std::uint64_t{op.row_bytes} << 20 ^ std::uint64_t{op.rows} << 40;
      return ((head ^ head >> 29) * 0x9e3779b97f4a7c15 + (rest ^ rest >> 31) * 0xbf58476d1ce4e5b9) >> 40;
    }
  };

  std::uint32_t find_or_add(const Op& form) {
    const auto [entry, is_new] = numbers_.try_emplace(form, forms_.size());
    if (is_new) forms_.push_back(form);
    return entry->second;
  }

  std::vector<Op> forms_{{OpKind::Nothing}};
  std::unordered_map<Op, std::uint32_t, Hash> numbers_;
  std::array<std::uint32_t, 2048> recent_{};
};

/// What one core does.
struct OpList {
  using Entry = events::OpEntry;
  struct Place {
    std::uint64_t amount;
    std::uint32_t buffer;
    std::uint32_t post;

    Op of(Op form) const {
      form.amount = amount, form.buffer = buffer, form.post = post;
      return form;
    }
  };

  std::vector<Entry> entries;
  std::vector<Place> places;  // of the ops that have one

  void add(Forms& forms, Op op, ScalarWork before = {}) {
    if (op.has_place()) {
      places.push_back({op.amount, op.buffer, op.post});
      op = Place{}.of(op);
    }
    entries.push_back({forms.number_of(op), before});
  }

  template <typename Visit>
  void for_each(const Forms& forms, Visit visit) const {
    auto place = places.begin();
    for (const Entry& entry : entries) {
      const Op& form = forms[entry.form];
      form.has_place() ? visit((place++)->of(form)) : visit(form);
    }
  }
};

/// What the ops of all cores refer to. Entry 0 of each list stands for none.
struct Catalogue {
  static constexpr int kEveryDevice = -1;

  Forms forms;
  std::vector<int> buffer_devices{kEveryDevice};
  /// A post is a write to a word, or a message. Whoever comes after one also comes after those before it, to the same
  /// word or with the same key.
  std::vector<std::uint32_t> earlier_posts{0};
  chip::System system;
  std::map<int, int> ranks;  // by device: its place in the system

  std::uint32_t add_buffer(int device) {
    buffer_devices.push_back(device);
    return buffer_devices.size() - 1;
  }
  std::uint32_t add_post(std::uint32_t earlier) {
    earlier_posts.push_back(earlier);
    return earlier_posts.size() - 1;
  }
  bool is_remote(const Op& op, int device) const {
    return buffer_devices[op.buffer] != device && buffer_devices[op.buffer] != kEveryDevice;
  }
};

}  // namespace tilepod::timing
