#include "timing/memory_system.hpp"

#include "events/mix.hpp"

namespace tilepod::timing {
namespace {

constexpr std::size_t kReaderSlots = 1024;

/// Rows that touch each other move as one.
Op joined_rows(Op op) {
  if (op.rows > 1 && op.pitch == op.row_bytes && op.bytes() <= UINT32_MAX) {
    op.row_bytes *= op.rows;
    op.rows = 1;
  }
  return op;
}

/// How many units of a power of two a row touches, on average.
double units_in_row(const Op& op, std::uint64_t unit) {
  const std::uint64_t both = (op.rows > 1 ? op.pitch : 0) | unit;
  const std::uint64_t step = both & -both;  // the rows start at every multiple of this within a unit
  return 1 + static_cast<double>(((op.amount & (step - 1)) + op.row_bytes - 1) & -step) / static_cast<double>(unit);
}

}  // namespace

double wasted_bytes(const chip::Speeds& speeds, const Op& given) {
  const Op op = joined_rows(given);
  const double moved = units_in_row(op, static_cast<std::uint64_t>(speeds.alignment)) * speeds.alignment;
  return (moved - std::max<double>(op.row_bytes, speeds.alignment)) * op.rows * speeds.misalignment_cost;
}

struct MemorySystem::Device {
  int id;
  L2Cache cache;
  Server l2{};
  Server hbm{};
  Server outgoing{};
  Server incoming{};
  std::map<int, Server> links{};  // to each peer
};

MemorySystem::MemorySystem(const chip::Chip& chip, const Catalogue& catalogue)
    : speeds_(chip.speeds), cube_cores_(chip.cube_cores), vector_cores_(chip.vector_cores), catalogue_(catalogue) {}

MemorySystem::~MemorySystem() = default;

MemorySystem::Device& MemorySystem::device(int id) {
  std::unique_ptr<Device>& device = devices_[id];
  if (!device) {
    const L2Cache cache(static_cast<std::uint64_t>(speeds_.l2_size), static_cast<std::uint32_t>(speeds_.l2_line));
    device = std::make_unique<Device>(Device{id, cache});
  }
  return *device;
}

MemorySystem::Buffer& MemorySystem::buffer(std::uint32_t index) {
  if (buffers_.size() <= index) buffers_.resize(index + 1);
  return buffers_[index];
}

MemorySystem::Device& MemorySystem::home_of(const Op& op, Device& from) {
  if (op.buffer == 0) return from;
  Device*& home = buffer(op.buffer).home;
  return home != nullptr ? *home : *(home = &device(catalogue_.buffer_devices[op.buffer]));
}

void MemorySystem::forget(std::uint32_t index, std::uint64_t offset, std::uint64_t bytes) {
  const auto line_bytes = static_cast<std::uint64_t>(speeds_.l2_line);
  buffer(index).stamps.forget(offset / line_bytes, (offset + bytes + line_bytes - 1) / line_bytes);
}

MemorySystem::Transfer MemorySystem::transfer(Device& from, const Op& given, double now) {
  const Op op = joined_rows(given);
  Device& home = home_of(op, from);
  const L2Cache::Traffic traffic =
      op.buffer != 0 ? home.cache.access(buffer(op.buffer).stamps, op) : L2Cache::Traffic{};
  const double lines = units_in_row(op, static_cast<std::uint64_t>(speeds_.l2_line)) * op.rows;
  const double wasted = wasted_bytes(speeds_, op);

  Transfer result{home.l2.serve(now, lines * speeds_.l2_line / speeds_.l2_bandwidth), speeds_.l2_latency};
  if (traffic.lines_fetched + traffic.lines_written_back > 0) {
    // A line that two rows share is fetched for both.
    const double fetched = static_cast<double>(traffic.lines_fetched) * speeds_.l2_line;
    const double refetched = wasted * std::min(fetched / static_cast<double>(op.bytes()), 1.0);
    const double written = static_cast<double>(traffic.lines_written_back) * speeds_.l2_line;
    result.hbm_time = (fetched + refetched + written) / speeds_.hbm_bandwidth;
    result.duration = std::max(result.duration, home.hbm.serve(now, result.hbm_time));
    const bool fills_l1 = op.kind == OpKind::Load && op.has(kToL1);
    result.fetch_time = (fetched + refetched) / speeds_.l2_line * (fills_l1 ? speeds_.l1_hbm_line : speeds_.hbm_line);
    if (fetched > 0) result.latency += speeds_.hbm_latency;
  }
  if (&home == &from) return result;

  Device& source = op.reads() ? home : from;
  Device& target = op.reads() ? from : home;
  const auto bytes = static_cast<double>(op.bytes());
  result.link_time = bytes / (op.reads() ? speeds_.link_read_bandwidth : speeds_.link_write_bandwidth);
  result.duration = std::max({result.duration, source.links[target.id].serve(now, result.link_time),
                              source.outgoing.serve(now, bytes / speeds_.port_bandwidth),
                              target.incoming.serve(now, bytes / speeds_.port_bandwidth)});
  result.latency += speeds_.link_latency;
  return result;
}

MemorySystem::WordAccess MemorySystem::access_word(Device& from, const Op& op, double now, bool follows_read) {
  Device& home = home_of(op, from);
  const double round_trip = speeds_.l2_latency + (&home != &from ? speeds_.link_latency : 0);
  if (op.kind != OpKind::Write) {
    return {follows_read && &home == &from ? speeds_.poll_interval : round_trip, 0, 0};
  }
  Line& line = buffer(op.buffer).lines[op.amount / static_cast<std::uint64_t>(speeds_.l2_line)];
  const double at_line = line.server.serve(now, speeds_.atomic);
  const bool follows_other_word = std::exchange(line.last_word, op.amount) != op.amount;
  // A signal does not overtake the data that is queued on its link.
  const double on_link = &home != &from ? from.links[home.id].serve(now, 0) : 0;
  return {round_trip + on_link + at_line, round_trip / 2 + on_link + at_line,
          follows_other_word ? at_line - speeds_.atomic : 0};
}

void MemorySystem::note_load(Sharing& load, const Op& op, double start, double duration) {
  const double lines = units_in_row(op, static_cast<std::uint64_t>(speeds_.l2_line)) * op.rows;
  load = {op.buffer, op.amount, start, lines};
  if (op.buffer == 0) return;
  std::vector<Readers>& slots = buffer(op.buffer).readers;
  slots.resize(kReaderSlots);
  Readers& readers = slots[events::mix(op.amount) % kReaderSlots];
  if (readers.offset != op.amount || start > readers.until) readers = {op.amount};
  // Cores that keep coming back to one tile are still no more than there are.
  readers.count = std::min(readers.count + 1, op.has(kToL1) ? cube_cores_ : vector_cores_);
  readers.until = std::max({readers.until, start + duration, start + lines * readers.count * speeds_.shared_line});
}

double MemorySystem::end_of(const Sharing& load) const {
  if (load.buffer == 0 || buffers_[load.buffer].readers.empty()) return 0;
  const Readers& readers = buffers_[load.buffer].readers[events::mix(load.offset) % kReaderSlots];
  const bool is_shared = readers.offset == load.offset && readers.count > 1;
  return is_shared ? load.start + load.lines * readers.count * speeds_.shared_line : 0;
}

}  // namespace tilepod::timing
