// The scalar unit's intrinsics.
#include "tilepod/intrinsics/scalar.hpp"
#include "front/intrinsics/call.hpp"
#include "tilepod/intrinsics/pointers.hpp"

namespace tilepod::intrinsics {

#define TILEPOD_PLACE isa::place_of(isa::calling_core(__func__, TILEPOD_CALLER))
int64_t get_block_idx() { return TILEPOD_PLACE.block; }
int64_t index_of_this_block() { return TILEPOD_PLACE.block; }
int64_t get_block_num() { return TILEPOD_PLACE.blocks; }
int64_t get_subblockid() { return TILEPOD_PLACE.sub_block; }
int64_t get_subblockdim() { return TILEPOD_PLACE.sub_blocks; }
int64_t get_coreid() { return TILEPOD_PLACE.physical_core; }
bool is_cube_core() { return TILEPOD_PLACE.is_cube; }
#undef TILEPOD_PLACE

int64_t get_sys_cnt() { return isa::read_counter(TILEPOD_THIS_INTRINSIC.core); }
uint64_t get_imm(uint64_t address) { return address_of(isa::pointer_into_ub(address)); }

void trap() { isa::trap(Call("", TILEPOD_CALLER).core, "the kernel called trap()"); }
void trap_with(const char* cause) { isa::trap(Call("", TILEPOD_CALLER).core, cause); }

void dcci(const volatile void* address, uint64_t extent, uint64_t target) {
  const Call call = TILEPOD_THIS_INTRINSIC;
  if (target > CACHELINE_ATOMIC) isa::refuse(call.core, fmt::format("{} is no dcci_dst_t", target));
  // Stores to UB and atomic adds are not held back here, so their lines have nothing to write back.
  if (target == CACHELINE_UB || target == CACHELINE_ATOMIC) return;
  call.issue(isa::CleanCache{const_cast<const void*>(address), extent == ENTIRE_DATA_CACHE, isa::Origin::Program});
}

void dsb(mem_dsb_t kind) {
  TILEPOD_THIS_INTRINSIC.issue(
      isa::Fence{kind == DSB_ALL || kind == DSB_DDR, kind == DSB_ALL || kind == DSB_UB, isa::Origin::Program});
}

void bypass_l2(bool bypasses) { TILEPOD_THIS_INTRINSIC.issue(isa::SetCachePolicy{bypasses}); }

uint64_t load_word(const volatile void* address, size_t bytes) {
  return Call("ld_dev", TILEPOD_CALLER).issue(isa::LoadWord{const_cast<const void*>(address), bytes});
}

void store_word(volatile void* address, uint64_t value, size_t bytes) {
  Call("st_dev", TILEPOD_CALLER).issue(isa::StoreWord{const_cast<void*>(address), bytes, value});
}

uint64_t add_to_word(volatile void* address, uint64_t bits, ElementType element, bool is_st_atomic) {
  return Call(is_st_atomic ? "st_atomic" : "atomic add", TILEPOD_CALLER)
      .issue(isa::AddToWord{const_cast<void*>(address), element, bits, is_st_atomic});
}

}  // namespace tilepod::intrinsics
