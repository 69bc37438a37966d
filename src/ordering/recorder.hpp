// The listener that makes traces.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "events/channel.hpp"
#include "ordering/dependences.hpp"

namespace tilepod::ordering {

class Recorder : public events::Listener {
 public:
  /// It takes the blocks whose number, modulo 64, has its bit set, and up to `most_items` of each core.
  Recorder(std::uint64_t blocks, std::size_t most_items) : blocks_(blocks), most_items_(most_items) {}

  void receive(events::ActorId actor, std::span<const events::Event> batch) override;
  /// Whether the traces are sure not to be whole, or would take too much memory on all ranks together.
  bool is_overrun() const { return !traces_.is_whole || most_in_launch_ * processes_ > kMostItemsAtOnce; }
  /// Call it once, when the job has ended.
  Traces finish();

 private:
  static constexpr std::size_t kMostItemsAtOnce = 2'500'000;

  struct TileAccess {
    Dependences::Access access;
    events::Space space;
  };
  struct Core {
    Trace trace;
    bool is_on_a5;
    bool shares_buffers;
    std::size_t* items_in_launch;
    std::vector<std::uint64_t> callers = {};
    std::uint32_t stack = 0;
    std::uint32_t calls = 0;
    Index step = 0;
    bool has_stored = false;
    LaneIndices last_work{};
    LaneIndices last_shared{};
    LaneIndices last_receipt{};
    std::unordered_map<std::uint64_t, std::uint32_t> scalar_stacks = {};  // by site
    std::unordered_map<std::uint32_t, Dependences> global = {};
    std::vector<TileAccess> tile_accesses = {};  // worked through only if the core's digest turns out to be new
    std::uint64_t digest = 0;

    Index size() const { return static_cast<Index>(trace.items.size()); }
  };
  struct Stream {
    events::Launch launch{};
    std::size_t items = 0;  // of that launch
  };
  using Hulls = std::map<std::uint32_t, check::Range>;  // by buffer

  void take(Core& core, const events::Event& event);
  Item& add(Core& core, Sync sync, isa::Origin origin = isa::Origin::Instruction);
  void add_release(Core& core, Lane lane, const LaneIndices& owes);
  void add_access(Core& core, Index index, events::Space space, std::uint32_t buffer, const check::Extent& extent,
                  events::Use use, std::uint32_t call);
  void add_scalar_access(Core& core, const events::ScalarAccess& access);
  std::uint32_t stack_of(Core& core, std::uint64_t site, std::string_view name);
  void note_poll(const events::Event& event);
  void keep(Core core);

  std::uint64_t blocks_;
  std::size_t most_items_;
  std::size_t items_kept_ = 0;
  std::size_t most_in_launch_ = 0;
  std::size_t processes_ = 1;
  std::map<events::ActorId, Stream> streams_;
  std::map<events::ActorId, Core> cores_;
  std::unordered_map<std::uint64_t, std::uint32_t> stack_numbers_;
  std::unordered_set<std::uint64_t> digests_;
  Hulls polled_;
  std::map<std::uint32_t, Hulls> stored_;  // by stack
  Traces traces_;
  std::vector<Core> spare_;  // ended cores whose vectors are used again, to spare allocations
};

}  // namespace tilepod::ordering
