// Flags and barriers between the cores of one kernel.
#include "tilepod/entry/cross_core.hpp"

#include <bit>

#include "device/core.hpp"
#include "device/global_memory.hpp"
#include "device/scheduler.hpp"
#include "events/mix.hpp"

namespace tilepod::device {
namespace {

using entry::CoreKind;
using entry::CoreSet;
using Circle = CrossCoreFlags::Circle;
using Place = CrossCoreFlags::Place;

constexpr Place kPlacesInBlock = CrossCoreFlags::kPlacesInBlock;
constexpr int kUserIds = 16;
// Flags that programs cannot name.
constexpr int kFirstInBlockId = kUserIds;
constexpr int kFirstBarrierId = kFirstInBlockId + 2 * kUserIds;

enum class Mode : std::uint8_t { AllOfAKind, VectorPair, CubeAndVectors };

bool is_cube(const Core& core) { return core.kind() == CoreKind::Cube; }
CoreSet own_kind(const Core& core) { return is_cube(core) ? CoreSet::Cube : CoreSet::Vector; }

Place place_of(const Core& core) {
  return core.place().block * kPlacesInBlock + (is_cube(core) ? 0 : 1 + core.place().sub_block);
}

std::vector<Place> places_in(const Launch& launch, CoreSet set, std::int64_t first_block, std::int64_t blocks) {
  std::vector<Place> places;
  for (std::int64_t block = first_block; block < first_block + blocks; ++block) {
    if (set != CoreSet::Vector && launch.kernel.cube_cores > 0) places.push_back(block * kPlacesInBlock);
    for (int vector = 0; set != CoreSet::Cube && vector < launch.kernel.vector_cores; ++vector) {
      places.push_back(block * kPlacesInBlock + 1 + vector);
    }
  }
  return places;
}

std::int64_t count_in_block(const Launch& launch, CoreSet set) {
  return (set != CoreSet::Vector ? launch.kernel.cube_cores : 0) +
         (set != CoreSet::Cube ? launch.kernel.vector_cores : 0);
}

Circle whole_launch(const Launch& launch, CoreSet set) {
  return {-1 - static_cast<int>(set), launch.blocks * count_in_block(launch, set),
          [&launch, set] { return places_in(launch, set, 0, launch.blocks); }};
}

Circle within_block(const Core& core, CoreSet from, CoreSet to) {
  const Launch& launch = core.launch();
  const std::int64_t block = core.place().block;
  if (count_in_block(launch, to) == 0) {
    core.fail("the flag goes to the block's {} core, but {} has none; make it a mixed kernel",
              to == CoreSet::Cube ? "cube" : "vector", launch.name());
  }
  return {block * 4 + static_cast<int>(from) * 2 + static_cast<int>(to), count_in_block(launch, from),
          [&launch, to, block] { return places_in(launch, to, block, 1); }};
}

events::Message message_of(const Core& core, bool is_send, Pipe pipe, std::uint64_t round) {
  return {is_send, events::key_of(std::bit_cast<std::uint64_t>(core.launch().stream), core.launch().task, round), pipe};
}

void signal(Core& core, Pipe pipe, const Circle& circle, int id) {
  core.take_turn();
  core.note_scalar_work();
  const CrossCoreFlags::Arrival arrival = core.cross_core_flags().signal(place_of(core), circle, id);
  core.emit(message_of(core, true, pipe, arrival.round));
  if (arrival.has_released) core.scheduler().poke();
  core.end_turn();
}

void wait(Core& core, Pipe pipe, int id, const std::function<std::string()>& awaited) {
  CrossCoreFlags& flags = core.cross_core_flags();
  const Place place = place_of(core);
  core.dma().finish_all();
  core.polls().publish_stores();
  core.await({[&] { return flags.is_raised(place, id); },
              [&] { return fmt::format("waits in {} for {}", core.instruction(), awaited()); }, core.last_site()});
  core.emit(message_of(core, false, pipe, flags.take(place, id)));
  core.note_scalar_work();
  core.end_turn();
}

int checked_id(const Core& core, std::int64_t id, int ids) {
  if (id < 0 || id >= ids) core.fail("the flag's id is {}, but ids run from 0 to {} on this core", id, ids - 1);
  return static_cast<int>(id);
}

/// A kernel that does not say which kind of core it is for runs as one core that stands for either.
std::optional<CoreSet> barrier_set(const Core& core, CoreSet set) {
  if (!core.launch().kernel.kind_is_stated) return CoreSet::All;
  return set == CoreSet::All || set == own_kind(core) ? std::optional(set) : std::nullopt;
}

}  // namespace

void send_flag_message(Core& core, Pipe pipe, std::uint64_t message) {
  const int id = static_cast<int>(message >> 8 & 0xf);
  const auto mode = static_cast<Mode>(message >> 4 & 0x3);
  if (mode == Mode::AllOfAKind) return signal(core, pipe, whole_launch(core.launch(), own_kind(core)), id);
  if (mode == Mode::CubeAndVectors) {
    return signal(core, pipe, within_block(core, own_kind(core), is_cube(core) ? CoreSet::Vector : CoreSet::Cube), id);
  }
  if (mode != Mode::VectorPair || is_cube(core)) {
    core.fail("the mode is {}, but a cube core takes 0 or 2, and a vector core 0, 1 or 2", static_cast<int>(mode));
  }
  signal(core, pipe, within_block(core, CoreSet::Vector, CoreSet::Vector), id);
}

}  // namespace tilepod::device

namespace tilepod::entry {

using namespace device;

void signal_cores(Pipe pipe, std::uint64_t message) {
  send_flag_message(Core::issue("ffts_cross_core_sync", TILEPOD_CALLER), pipe, message);
}

void wait_for_cores(Pipe pipe, std::int64_t id) {
  Core& core = Core::issue("wait_flag_dev", TILEPOD_CALLER);
  device::wait(core, pipe, checked_id(core, id, kUserIds), [id] { return fmt::format("cross-core flag {}", id); });
}

void signal_in_block(Pipe pipe, std::int64_t id) {
  Core& core = Core::issue("set_intra_block", TILEPOD_CALLER);
  const int flag = checked_id(core, id, is_cube(core) ? 2 * kUserIds : kUserIds);
  const std::int64_t vector = is_cube(core) ? flag / kUserIds : core.place().sub_block;
  Circle circle = within_block(core, own_kind(core), is_cube(core) ? CoreSet::Vector : CoreSet::Cube);
  const Place receiver = core.place().block * kPlacesInBlock + (is_cube(core) ? 1 + vector : 0);
  // One sender and one receiver; the id on the cube core's side tells the two vector cores apart.
  circle.name = -4 - place_of(core) * 2 - vector;
  circle.senders = 1;
  circle.receivers = [receiver] { return std::vector{receiver}; };
  device::signal(core, pipe, circle,
                 kFirstInBlockId + flag % kUserIds + (is_cube(core) ? 0 : static_cast<int>(vector) * kUserIds));
}

void wait_in_block(Pipe pipe, std::int64_t id) {
  Core& core = Core::issue("wait_intra_block", TILEPOD_CALLER);
  device::wait(core, pipe, kFirstInBlockId + checked_id(core, id, is_cube(core) ? 2 * kUserIds : kUserIds),
               [id] { return fmt::format("flag {} of its block", id); });
}

void sync_all(CoreSet asked) {
  Core& core = Core::issue("SYNCALL", TILEPOD_CALLER);
  core.flags().barrier(Pipe::All);
  const std::optional<CoreSet> set = barrier_set(core, asked);
  if (!set) return;
  const Circle circle = whole_launch(core.launch(), *set);
  const int id = kFirstBarrierId + static_cast<int>(*set);
  device::signal(core, Pipe::S, circle, id);
  device::wait(core, Pipe::S, id, [&] {
    return fmt::format("{} cores, of which {} have come", circle.senders,
                       core.cross_core_flags().arrivals(circle.name, id));
  });
}

void sync_all_by_counter(CoreSet asked, std::int32_t* counter, std::int32_t cores) {
  Core& core = Core::issue("SYNCALL", TILEPOD_CALLER);
  core.flags().barrier(Pipe::All);
  const std::optional<CoreSet> set = barrier_set(core, asked);
  if (!set) return;
  if (cores < 0) core.fail("the number of cores is {}", cores);
  if (cores == 0) cores = static_cast<std::int32_t>(whole_launch(core.launch(), *set).senders);
  const fabric::Buffer* buffer = check_global(core, counter, sizeof *counter, Use::AtomicAdd);
  core.emit(events::Fence{});
  core.take_turn();
  const std::int32_t one = 1;
  std::int32_t before = 0;
  fabric::atomic_add(buffer, ElementType::I32, counter, &one, 1, &before);
  const std::int32_t target = (before / cores + 1) * cores;
  const std::uint64_t key = events::key_of(id_of(buffer), offset_in(buffer, counter), target);
  core.emit(events::Message{true, key});
  if (buffer != nullptr) {
    buffer->watch(counter, sizeof *counter, core.scheduler().slot());
    buffer->wake_watchers(counter, sizeof *counter, core.scheduler().job());
  }
  core.dma().finish_all();
  core.polls().publish_stores();
  const auto count = [counter] { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); };
  const auto describe = [&] {
    return "waits in SYNCALL: " + describe_signal(core, counter, Comparison::Ge, target, count());
  };
  core.await({[&] { return count() >= target; }, describe, core.last_site(), true});
  core.emit(events::Message{false, key});
  core.note_scalar_work();
  core.end_turn();
}

std::int64_t physical_core() { return Core::calling("get_coreid", TILEPOD_CALLER).id().index; }

bool is_cube_core() { return is_cube(Core::calling("ASCEND_IS_AIC", TILEPOD_CALLER)); }

}  // namespace tilepod::entry
