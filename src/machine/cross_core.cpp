#include "machine/cross_core.hpp"

#include <bit>
#include "events/mix.hpp"
#include "machine/operands.hpp"
#include "runtime/addresses.hpp"

namespace tilepod::machine {
namespace {

using isa::CoreSet;
using runtime::Launch;
using FlagGroup = CrossCoreFlags::FlagGroup;
using Place = CrossCoreFlags::Place;
using Mode = isa::SetCrossCoreFlag::Mode;

constexpr Place kPlacesInBlock = CrossCoreFlags::kPlacesInBlock;
constexpr int kUserIds = 16;
// The flags between partners come next, and then those that stand for the barriers'.
constexpr int kFirstPartnerId = kUserIds;
constexpr int kFirstBarrierId = kFirstPartnerId + 2 * kUserIds;

bool is_cube(const Core& core) { return core.place().is_cube; }
CoreSet own_kind(const Core& core) { return is_cube(core) ? CoreSet::Cube : CoreSet::Vector; }
CoreSet other_kind(const Core& core) { return is_cube(core) ? CoreSet::Vector : CoreSet::Cube; }
int id_in_program(int id) { return id < kFirstPartnerId ? id : id - kFirstPartnerId; }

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

FlagGroup whole_launch(const Launch& launch, CoreSet set) {
  return {-1 - static_cast<int>(set), launch.blocks * count_in_block(launch, set),
          [&launch, set] { return places_in(launch, set, 0, launch.blocks); }};
}

FlagGroup within_block(const Core& core, CoreSet from, CoreSet to) {
  const Launch& launch = core.launch();
  const std::int64_t block = core.place().block;
  if (count_in_block(launch, to) == 0) {
    core.fail("the flag goes to the block's {} core, but {} has none; make it a mixed kernel",
              to == CoreSet::Cube ? "cube" : "vector", launch.name());
  }
  return {block * 4 + static_cast<int>(from) * 2 + static_cast<int>(to), count_in_block(launch, from),
          [&launch, to, block] { return places_in(launch, to, block, 1); }, true};
}

/// One sender and one receiver.
FlagGroup with_partner(const Core& core, std::int64_t vector) {
  within_block(core, own_kind(core), other_kind(core));  // fails if the block has no such core
  const Place receiver = core.place().block * kPlacesInBlock + (is_cube(core) ? 1 + vector : 0);
  return {-4 - place_in_launch(core) * 2 - vector, 1, [receiver] { return std::vector{receiver}; }, true};
}

events::Message message_of(const Core& core, bool is_send, Pipe pipe, std::uint64_t round) {
  return {is_send, events::key_of(std::bit_cast<std::uint64_t>(core.stream()), core.grid().task, round), pipe};
}

CrossCoreFlags::Arrival send(Core& core, Pipe pipe, const FlagGroup& group, int id) {
  core.deferred.settle_all();
  if (!core.has_turn()) core.take_turn();
  core.note_scalar_work();
  const CrossCoreFlags::Arrival arrival = core.grid().flags.signal(place_in_launch(core), group, id, core.last_site());
  core.emit(message_of(core, true, pipe, arrival.round));
  if (core.queues) core.queues->note_signal();
  if (arrival.has_released) group.is_within_block ? core.release_partners() : core.scheduler().poke();
  core.end_turn();
  return arrival;
}

CrossCoreFlags::Count receive(Core& core, Pipe pipe, int id, const std::function<std::string()>& awaited) {
  CrossCoreFlags& flags = core.grid().flags;
  const Place place = place_in_launch(core);
  core.deferred.settle_all();
  // A count of an earlier kernel makes the wait race with its signal. As in any race, a plain run is lucky.
  const bool takes_left = core.is_checked() || core.is_reordered();
  core.queues && !flags.is_raised(place, id, takes_left) ? core.before_waiting() : core.dma.finish_all();
  core.polls.publish_stores();
  const auto describe = [&] {
    const std::string left = fmt::format("; it has only a count that {} has left", core.source_of_left_flags);
    return fmt::format("waits in {} for {}{}", core.instruction(), awaited(),
                       flags.is_raised(place, id, true) ? left : "");
  };
  core.await({[&] { return flags.is_raised(place, id, takes_left); }, describe, core.last_site()});
  const CrossCoreFlags::Count count = flags.take(place, id, takes_left);
  if (count.site != nullptr) core.emit(message_of(core, false, pipe, count.round));
  core.note_scalar_work();
  core.note_wait();
  core.end_turn();
  return count;
}

int checked_id(const Core& core, std::int64_t id, bool is_for_partner) {
  const int ids = is_for_partner && is_cube(core) ? 2 * kUserIds : kUserIds;
  if (is_for_partner && !core.chip().is_a5 && !core.launch().is_plain_call)
    core.fail("only the 950 has flags between a cube core and one vector core; use mode 2");
  if (id < 0 || id >= ids) core.fail("the flag's id is {}, but ids run from 0 to {} on this core", id, ids - 1);
  return static_cast<int>(id);
}

FlagGroup group_of(const Core& core, Mode mode, int id) {
  if (mode == Mode::AllOfAKind) return whole_launch(core.launch(), own_kind(core));
  if (mode == Mode::CubeAndVectors) return within_block(core, own_kind(core), other_kind(core));
  if (mode == Mode::OnePartner) return with_partner(core, is_cube(core) ? id / kUserIds : core.place().sub_block);
  if (mode != Mode::VectorPair || is_cube(core))
    core.fail("the mode is {}, but a cube core takes 0 or 2, and a vector core 0, 1 or 2", static_cast<int>(mode));
  return within_block(core, CoreSet::Vector, CoreSet::Vector);
}

void refuse_overflow(Core& core, int id) {
  core.violate(
      {Fault::UnbalancedFlag,
       fmt::format(
           "cross-core flag {} can be {} signals ahead of its waits, but it counts to {}, and then the core hangs", id,
           CrossCoreFlags::kMaxCount + 1, CrossCoreFlags::kMaxCount),
       !core.grid().has_left_flags
           ? "wait for a flag from the receiver at least once in 15 signals, or move on to another id"
           : "let each kernel wait for every signal before it returns, since counts stay for the next"});
}

void signal(Core& core, const isa::SetCrossCoreFlag& set) {
  const int id = checked_id(core, set.id, set.mode == Mode::OnePartner);
  // The id on the cube core's side tells its two partners apart.
  const int partner_id = kFirstPartnerId + id % kUserIds + static_cast<int>(core.place().sub_block) * kUserIds;
  // Whether the receiver has kept up here says nothing about the chip.
  const bool is_far_ahead = ++core.signals_since_wait[id] > CrossCoreFlags::kMaxCount;
  const auto raise = [&core, set, id, partner_id, is_far_ahead] {
    if (core.reordering) core.reordering->late_writes.land(set.pipe);
    const bool overflows =
        send(core, set.pipe, group_of(core, set.mode, id), set.mode == Mode::OnePartner ? partner_id : id).overflows;
    if (is_far_ahead || overflows) refuse_overflow(core, id);
  };
  if (core.queues && set.pipe == Pipe::All) core.queues->drain(Pipe::All, "a cross-core flag");
  set.pipe != Pipe::All&& core.holds_back(set.pipe) ? core.queues->push_signal(set.pipe, raise) : raise();
}

/// A kernel that does not say which kind of core it is for runs as one core that stands for either.
std::optional<CoreSet> barrier_set(const Core& core, CoreSet set) {
  if (!core.launch().kernel.kind_is_stated) return CoreSet::All;
  return set == CoreSet::All || set == own_kind(core) ? std::optional(set) : std::nullopt;
}

/// The barrier's waits would take the kernel's signals on the ids that it uses.
void refuse_barrier_ids(Core& core, CoreSet set) {
  const auto [first, last] = set == CoreSet::Vector ? std::pair(14, 14) : std::pair(11, set == CoreSet::Cube ? 11 : 13);
  for (const CrossCoreFlags::Raised& flag : core.grid().flags.raised(first, last)) {
    core.violate(
        {Fault::UnbalancedFlag,
         fmt::format("the barrier uses cross-core flag {} inside, and that has a signal which nobody has waited for",
                     flag.id),
         "keep to the ids 0 to 10"});
  }
}

/// The first `cores` of the set, or all.
FlagGroup first_of_launch(const Core& core, CoreSet set, std::int64_t cores) {
  FlagGroup group = whole_launch(core.launch(), set);
  if (cores > group.senders)
    core.fail("it waits for {} cores, but {} has {}", cores, core.launch().name(), group.senders);
  if (cores == 0 || cores == group.senders) return group;
  std::vector<Place> places = group.receivers();
  places.resize(cores);
  return {std::numeric_limits<std::int64_t>::min() + cores, cores, [places] { return places; }};
}

void meet_by_flags(Core& core, CoreSet set, const isa::CoreBarrier& barrier) {
  const FlagGroup group = first_of_launch(core, set, barrier.is_polled ? barrier.cores : 0);
  if (barrier.is_polled && place_in_launch(core) > group.receivers().back()) return;
  const int id = kFirstBarrierId + 2 * static_cast<int>(set) + (barrier.is_polled ? 1 : 0);
  core.take_turn();
  // Only the last to come can tell that no other core is about to take such a signal.
  if (!barrier.is_polled && core.grid().flags.arrivals(group.name, id) == group.senders - 1)
    refuse_barrier_ids(core, set);
  if (core.spelling().has_shmem) core.grid().last_met = fabric::Clock::now();
  send(core, Pipe::S, group, id);
  receive(core, Pipe::S, id, [&] {
    CrossCoreFlags& flags = core.grid().flags;
    return fmt::format("{} cores, of which {} have come; {} has not", group.senders, flags.arrivals(group.name, id),
                       name_of_place(core.launch(), flags.furthest_behind(group, id)));
  });
  core.has_waited_since_barrier = false;
}

void meet_by_counter(Core& core, std::int32_t* counter, std::int32_t cores) {
  const fabric::Buffer* buffer = check_global(core, counter, sizeof *counter, Use::AtomicAdd);
  core.emit(events::Fence{});
  if (core.reordering) core.reordering->cache.clean(counter);
  core.take_turn();
  const std::int32_t one = 1;
  std::int32_t before = 0;
  fabric::combine_atomically(buffer, isa::Combination::Add, ElementType::I32, counter, &one, 1, &before);
  const std::int32_t target = (before / cores + 1) * cores;
  const std::uint64_t key = events::key_of(id_of(buffer), offset_in(buffer, counter), target);
  core.emit(events::Message{true, key});
  if (buffer != nullptr) {
    buffer->watch(counter, sizeof *counter, core.scheduler().slot());
    buffer->wake_watchers(counter, sizeof *counter, core.scheduler().job());
  }
  core.before_waiting();
  core.polls.publish_stores();
  const auto count = [counter] { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); };
  const auto describe = [&] {
    return fmt::format("waits in {}: {}", core.instruction(),
                       runtime::describe_signal(core.memory(), counter, isa::Comparison::Ge, target, count()));
  };
  core.await({[&] { return count() >= target; }, describe, core.last_site(), true});
  core.emit(events::Message{false, key});
  core.note_scalar_work();
  core.note_wait();
  core.end_turn();
}

}  // namespace

void store_to_flag_register(Core& core, std::uint64_t message) {
  signal(core, {Pipe::S, static_cast<Mode>(isa::bits_of(message, 4, 2)), isa::bits_of(message, 8, 4)});
}

Place place_in_launch(const Core& core) {
  return core.place().block * kPlacesInBlock + (is_cube(core) ? 0 : 1 + core.place().sub_block);
}

std::string name_of_place(const Launch& launch, Place place) {
  std::string name = fmt::format("block {}", place / kPlacesInBlock);
  if (launch.kernel.cube_cores + launch.kernel.vector_cores <= 1) return name;
  return name + (place % kPlacesInBlock == 0 ? " (cube)" : fmt::format(" (vector {})", place % kPlacesInBlock - 1));
}

std::int64_t seat_of(const Launch& launch, const chip::Chip& chip, Place place) {
  const std::int64_t block = place / kPlacesInBlock;
  if (place % kPlacesInBlock == 0) return -1 - block % chip.cube_cores;
  return (block * launch.kernel.vector_cores + place % kPlacesInBlock - 1) % chip.vector_cores;
}

void inherit_flags(Core& core, const runtime::LeftFlags& left) {
  core.source_of_left_flags = left.kernel;
  core.grid().has_left_flags = true;
  for (const auto& [id, count] : left.counts) {
    if (core.grid().flags.inherit(place_in_launch(core), id, count))
      refuse_overflow(Core::calling("the kernel's start", core.launch().site), id_in_program(id));
  }
}

void leave_flags(Grid& grid, runtime::Device& device, runtime::Actor& runner) {
  std::map<std::int64_t, runtime::LeftFlags> by_seat;
  for (const CrossCoreFlags::Raised& flag : grid.flags.raised(0, kFirstBarrierId - 1)) {
    runtime::LeftFlags& left = by_seat[seat_of(grid.launch, device.chip(), flag.receiver)];
    left.counts[flag.id] += flag.count;
    left.kernel = flag.site != nullptr ? grid.launch.name() : "an earlier kernel";
    if (flag.site == nullptr || !runner.is_checked()) continue;
    runner.emit_problem({"a cross-core signal", flag.site},
                        {Fault::UnbalancedFlag,
                         fmt::format("cross-core flag {} is at {} when {} ends, and stays so for the next kernel",
                                     id_in_program(flag.id), flag.count, grid.launch.name()),
                         "wait for every signal before the kernel returns"},
                        Severity::Warning);
  }
  for (auto& [seat, left] : by_seat) device.left_flags().leave(seat, std::move(left));
}

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const SetCrossCoreFlag& set) {
  if (set.pipe == Pipe::All || (set.pipe == Pipe::S && !core.chip().is_a5)) {
    core.violate({Fault::Misuse, fmt::format("{} cannot send a cross-core flag", name_of(set.pipe)),
                  "name the pipe whose work the flag follows, such as PIPE_MTE3 or PIPE_FIX"});
  }
  signal(core, set);
}

void issue(Core& core, const WaitCrossCoreFlag& wait) {
  const int id = checked_id(core, wait.id, wait.is_from_one_partner);
  const auto awaited = [&] {
    if (wait.meaning != nullptr) return fmt::format("{} (cross-core flag {})", wait.meaning, id);
    return wait.is_from_one_partner ? fmt::format("flag {} of its block", id) : fmt::format("cross-core flag {}", id);
  };
  const Pipe held = core.chip().is_a5 ? wait.pipe : Pipe::S;
  const CrossCoreFlags::Count count =
      receive(core, held, wait.is_from_one_partner ? kFirstPartnerId + id : id, awaited);
  if (count.site != nullptr && !count.is_behind_left) return;
  core.warn({Fault::SignalResidue,
             fmt::format("the wait for cross-core flag {} can pass on a count that {} has left", id,
                         core.source_of_left_flags),
             "let that kernel wait for every signal before it returns"},
            Severity::Error);
}

void issue(Core& core, const CoreBarrier& barrier) {
  if (barrier.drains) issue(core, Barrier{Pipe::All});
  const std::optional<CoreSet> set = barrier_set(core, barrier.set);
  if (!set) return;
  if (barrier.cores < 0) core.fail("the number of cores is {}", barrier.cores);
  if (barrier.counter == nullptr) return meet_by_flags(core, *set, barrier);
  const auto all = static_cast<std::int32_t>(whole_launch(core.launch(), *set).senders);
  meet_by_counter(core, barrier.counter, barrier.cores != 0 ? barrier.cores : all);
}

}  // namespace tilepod::isa
