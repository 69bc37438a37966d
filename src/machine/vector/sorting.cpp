// Sorting and merging records of a score and an index.
#include <cstring>
#include <numeric>
#include "machine/vector/repeats.hpp"
#include "simd/sort.hpp"

namespace tilepod::machine {
namespace {

using simd::kRecordsInSort;
using simd::Record;

constexpr std::int64_t kRecordBytes = sizeof(Record);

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
  if (core.defers(Pipe::V, sort)) return;
  if (sort.repeats <= 0) return;
  const std::int64_t count = sort.repeats * kRecordsInSort;
  const std::int64_t size = bytes_of(sort.element);
  core.aim_at(Pipe::V);
  const Region scores = resolve_bytes(core, sort.scores, count * size);
  const Region indices = resolve_bytes(core, sort.indices, count * 4);
  core.step({Pipe::V, static_cast<std::uint64_t>(count), events::Cost::Sorting});
  report_access(core, Use::Read, scores);
  report_access(core, Use::Read, indices);
  std::vector<Record> records(count);
  simd::sort_groups(sort.element, records.data(), scores.view.data, indices.view.data, count);
  write_records(core, sort.dst, records);
  if (!core.is_checked()) return;
  const auto groups = [&](Address address, std::int64_t bytes) {
    const std::int64_t group_bytes = kRecordsInSort * bytes;
    return resolve(core, Operand::plain(Space::Ub, ElementType::U8, address, group_bytes), sort.repeats, group_bytes,
                   Use::Read);
  };
  report_flow(core, groups(sort.dst, kRecordBytes), groups(sort.scores, size), Reach::Row);
}

void issue(Core& core, const Merge& merge) {
  if (core.defers(Pipe::V, merge)) return;
  const std::int64_t total = std::reduce(merge.lengths.begin(), merge.lengths.end());
  if (merge.repeats <= 0 || total == 0) return;
  core.step(
      {Pipe::V, static_cast<std::uint64_t>(total * merge.repeats), events::Cost::Sorting, events::Flow::Rearranging});
  for (std::int64_t done = 0; done < merge.repeats * total * kRecordBytes; done += total * kRecordBytes) {
    std::array<std::span<const Record>, 4> lists{};
    for (std::size_t list = 0; list < lists.size(); ++list) {
      const Region bytes =
          resolve_unaligned(core, Operand::plain(Space::Ub, ElementType::U8, merge.lists[list] + done, 0), 1,
                            merge.lengths[list] * kRecordBytes);
      report_access(core, Use::Read, bytes);
      lists[list] = {reinterpret_cast<const Record*>(bytes.view.data), static_cast<std::size_t>(merge.lengths[list])};
    }
    std::vector<Record> records(total);
    const std::array taken = simd::merge(merge.element, records.data(), lists, merge.stops_at_first_end);
    records.resize(std::reduce(taken.begin(), taken.end()));
    write_records(core, merge.dst + done, records);
    core.registers.set(Register::MergeCounts,
                       taken[0] | taken[1] << 16 | taken[2] << 32 | static_cast<std::uint64_t>(taken[3]) << 48);
  }
  core.registers.has_result_in_flight = true;
}

}  // namespace tilepod::isa
