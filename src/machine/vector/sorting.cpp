// Sorting and merging records of a score and an index.
#include <bit>
#include <cstring>
#include <numeric>
#include "machine/vector/repeats.hpp"
#include "tilepod/half.hpp"

namespace tilepod::machine {
namespace {

constexpr std::int64_t kRecordsInSort = 32;

struct Record {
  std::uint32_t score;
  std::uint32_t index;
};

constexpr std::int64_t kRecordBytes = sizeof(Record);

auto ranks_higher(ElementType element) {
  const auto score_of = [element](const Record& record) {
    return element == ElementType::F32 ? std::bit_cast<float>(record.score)
                                       : HalfFormat::decode(static_cast<std::uint16_t>(record.score));
  };
  // A NaN counts as the highest, so that the order is a total one.
  return [score_of](const Record& one, const Record& other) {
    return !(score_of(one) <= score_of(other)) && score_of(other) == score_of(other);
  };
}

void write_records(Core& core, isa::Address address, const std::vector<Record>& records) {
  const Region dst = resolve_bytes(core, address, std::ssize(records) * kRecordBytes);
  report_access(core, Use::Write, dst);
  if (!dst.is_empty()) std::memcpy(dst.view.data, records.data(), dst.bytes());
}

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const Sort& sort) {
  if (sort.repeats <= 0) return;
  const std::int64_t count = sort.repeats * kRecordsInSort;
  const std::int64_t size = bytes_of(sort.element);
  core.aim_at(Pipe::V);
  const Region scores = resolve_bytes(core, sort.scores, count * size);
  const Region indices = resolve_bytes(core, sort.indices, count * 4);
  core.step({Pipe::V, static_cast<std::uint64_t>(count), events::Cost::Division});
  report_access(core, Use::Read, scores);
  report_access(core, Use::Read, indices);
  std::vector<Record> records(count);
  for (std::int64_t at = 0; at < count; ++at) {
    std::memcpy(&records[at].score, scores.view.data + at * size, size);
    std::memcpy(&records[at].index, indices.view.data + at * 4, 4);
  }
  for (auto first = records.begin(); first != records.end(); first += kRecordsInSort)
    std::stable_sort(first, first + kRecordsInSort, ranks_higher(sort.element));
  write_records(core, sort.dst, records);
}

void issue(Core& core, const Merge& merge) {
  const std::int64_t total = std::reduce(merge.lengths.begin(), merge.lengths.end());
  if (merge.repeats <= 0 || total == 0) return;
  const auto is_higher = ranks_higher(merge.element);
  core.step(
      {Pipe::V, static_cast<std::uint64_t>(total * merge.repeats), events::Cost::Division, events::Flow::Rearranging});
  for (std::int64_t done = 0; done < merge.repeats * total * kRecordBytes; done += total * kRecordBytes) {
    std::array<const Record*, 4> lists{};
    for (std::size_t list = 0; list < lists.size(); ++list) {
      const Region bytes =
          resolve_unaligned(core, Operand::plain(Space::Ub, ElementType::U8, merge.lists[list] + done, 0), 1,
                            merge.lengths[list] * kRecordBytes);
      report_access(core, Use::Read, bytes);
      lists[list] = reinterpret_cast<const Record*>(bytes.view.data);
    }
    std::array<std::int64_t, 4> taken{};
    std::vector<Record> records;
    for (bool has_ended = false; !has_ended && std::ssize(records) < total;) {
      int best = -1;
      for (int list = 0; list < std::ssize(lists); ++list) {
        if (taken[list] < merge.lengths[list] &&
            (best < 0 || is_higher(lists[list][taken[list]], lists[best][taken[best]])))
          best = list;
      }
      records.push_back(lists[best][taken[best]++]);
      has_ended = merge.stops_at_first_end && taken[best] == merge.lengths[best];
    }
    write_records(core, merge.dst + done, records);
    core.registers.set(Register::MergeCounts,
                       taken[0] | taken[1] << 16 | taken[2] << 32 | static_cast<std::uint64_t>(taken[3]) << 48);
  }
  core.registers.has_result_in_flight = true;
}

}  // namespace tilepod::isa
