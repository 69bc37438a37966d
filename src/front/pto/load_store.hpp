// Moves between tiles and global memory: TLOAD and TSTORE, and the steps of the transfers that pass through a tile.
#pragma once

#include "front/pto/tiles.hpp"

namespace tilepod::front {

void load_tile(Core& core, const TileRef& dst, const TensorRef& src);
/// Without `atomic_add` it obeys the core's atomic mode, as the chip does.
void store_tile(Core& core, const TensorRef& dst, const TileRef& src, bool atomic_add, Outlet outlet = {});

/// Sets the atomic mode for as long as it lives, and leaves it off.
class AtomicAdds {
 public:
  AtomicAdds(Core& core, ElementType element, bool is_wanted) : core_(core), is_wanted_(is_wanted) {
    set(isa::atomic_type_of(element));
  }
  ~AtomicAdds() { set(isa::AtomicType::None); }
  AtomicAdds(const AtomicAdds&) = delete;
  AtomicAdds& operator=(const AtomicAdds&) = delete;

 private:
  void set(isa::AtomicType type) const {
    if (!is_wanted_) return;
    issue(core_, isa::SetRegister{isa::Register::AtomicType, static_cast<std::uint64_t>(type)});
    issue(core_, isa::SetRegister{isa::Register::AtomicOperation, static_cast<std::uint64_t>(isa::Combination::Add)});
  }

  Core& core_;
  bool is_wanted_;
};

}  // namespace tilepod::front
