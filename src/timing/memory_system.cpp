#include "timing/memory_system.hpp"

#include "events/mix.hpp"

namespace tilepod::timing {
namespace {

constexpr std::size_t kReaderSlots = 1024;

}  // namespace

struct MemorySystem::Device {
  int id;
  L2Cache cache;
  Server l2{};
  Server hbm{};
};

MemorySystem::MemorySystem(const chip::Chip& chip, const Catalogue& catalogue)
    : speeds_(chip.speeds),
      cube_cores_(chip.cube_cores),
      vector_cores_(chip.vector_cores),
      catalogue_(catalogue),
      network_(speeds_, catalogue) {}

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

L2Cache::Traffic MemorySystem::pass_through_l2(Device& from, const Op& op) {
  return op.buffer != 0 ? home_of(op, from).cache.access(buffer(op.buffer).stamps, joined_rows(op))
                        : L2Cache::Traffic{};
}

MemorySystem::Transfer MemorySystem::transfer(Device& from, const Op& op, const Requests& requests,
                                              L2Cache::Traffic traffic, double now) {
  Device& home = home_of(op, from);
  Transfer result{.duration = home.l2.serve(now, requests.count * speeds_.l2_line / speeds_.l2_bandwidth),
                  .latency = speeds_.l2_latency + (op.reads() ? 0 : speeds_.store_latency),
                  .traffic = traffic};
  if (traffic.lines_fetched + traffic.lines_written_back > 0) {
    const auto bytes = static_cast<double>(op.bytes());
    const double whole_lines = traffic.lines_fetched * speeds_.l2_line;
    // Past L2 only what is asked for comes. A line that two rows share is fetched for both.
    const double fetched = op.has(kBypassesL2) ? std::min(whole_lines, bytes) : whole_lines;
    const double refetched = requests.straddled_bytes * std::min(fetched / bytes, 1.0);
    const double written = traffic.lines_written_back * speeds_.l2_line * speeds_.hbm_write_cost;
    result.hbm_time = (fetched + refetched + written) / speeds_.hbm_bandwidth;
    result.duration = std::max(result.duration, home.hbm.serve(now, result.hbm_time));
    const double lines = (whole_lines + refetched) / speeds_.l2_line;
    // On the way into L1, the lines at the ends of a row come more slowly than those of a long run.
    const double at_ends = op.kind == OpKind::Load && op.has(kToL1) ? std::min(lines, 2.0 * joined_rows(op).rows) : 0;
    result.fetch_time = at_ends * speeds_.l1_hbm_line + (lines - at_ends) * speeds_.hbm_line;
    if (fetched > 0) result.latency += speeds_.hbm_latency;
  }
  if (&home == &from) return result;

  result.route = op.reads() ? &network_.route(home.id, from.id) : &network_.route(from.id, home.id);
  for (Link* link : result.route->links) {
    result.link_time = std::max(result.link_time, link->time_for(op));
    result.duration = std::max(result.duration, link->server.serve(now, link->time_for(op)));
  }
  result.latency += result.route->latency;
  return result;
}

MemorySystem::WordAccess MemorySystem::access_word(Device& from, const Op& op, double now, bool follows_read) {
  const Device& home = home_of(op, from);
  const Route* route = &home != &from ? &network_.route(from.id, home.id) : nullptr;
  const double round_trip = speeds_.l2_latency + (route != nullptr ? route->latency : 0);
  if (op.kind != OpKind::Write)
    return {follows_read && route == nullptr ? speeds_.poll_interval : round_trip, 0, 0, route};
  Line& line = buffer(op.buffer).lines[op.amount / static_cast<std::uint64_t>(speeds_.l2_line)];
  const double at_line = line.server.serve(now, speeds_.atomic);
  const bool follows_other_word = std::exchange(line.last_word, op.amount) != op.amount;
  // A signal does not overtake the data that is queued where it leaves its device.
  const double on_link = route != nullptr ? route->links.front()->server.serve(now, 0) : 0;
  return {round_trip + on_link + at_line, round_trip / 2 + on_link + at_line,
          follows_other_word ? at_line - speeds_.atomic : 0, route};
}

void MemorySystem::note_load(Sharing& load, const Op& op, double requests, double start, double duration) {
  load = {op.buffer, op.amount, start,
          requests * (op.has(kBypassesL2) ? speeds_.shared_hbm_line : speeds_.shared_line)};
  if (op.buffer == 0) return;
  std::vector<Readers>& slots = buffer(op.buffer).readers;
  slots.resize(kReaderSlots);
  Readers& readers = slots[events::mix(op.amount) % kReaderSlots];
  if (readers.offset != op.amount || start > readers.until) readers = {op.amount};
  // Cores that keep coming back to one tile are still no more than there are.
  readers.count = std::min(readers.count + 1, op.has(kToL1) ? cube_cores_ : vector_cores_);
  readers.until = std::max({readers.until, start + duration, start + readers.count * load.time_for_each});
}

double MemorySystem::end_of(const Sharing& load) const {
  if (load.buffer == 0 || buffers_[load.buffer].readers.empty()) return 0;
  const Readers& readers = buffers_[load.buffer].readers[events::mix(load.offset) % kReaderSlots];
  const bool is_shared = readers.offset == load.offset && readers.count > 1;
  return is_shared ? load.start + readers.count * load.time_for_each : 0;
}

}  // namespace tilepod::timing
