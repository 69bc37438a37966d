// What SHMEMI_PROF_START and SHMEMI_PROF_END have counted.
#include "host/shmem/session.hpp"
#include "shmem/host.hpp"

namespace tilepod::host {
namespace {

void print_cycles(const Call& call, const aclshmem_prof_pe_t& counts) {
  std::string table = fmt::format("Cycles of rank {}, {}\n{:<10}{:<10}{:<15}{:<15}{}\n", counts.pe_id,
                                  call.host().is_timed() ? "predicted for the chip" : "on this CPU", "BlockID",
                                  "FrameID", "Cycles", "Count", "AvgTime(us)");
  for (int block = 0; block < ACLSHMEM_CYCLE_PROF_MAX_BLOCK; ++block) {
    for (int frame = 0; frame < ACLSHMEM_CYCLE_PROF_FRAME_CNT; ++frame) {
      const std::int64_t cycles = counts.block_prof[block].cycles[frame];
      const std::int64_t count = counts.block_prof[block].ccount[frame];
      if (count == 0) continue;
      table += fmt::format(
          "{:<10}{:<10}{:<15}{:<15}{:.3f}\n", block, frame, cycles, count,
          1e-3 * static_cast<double>(cycles * call.pod().chip().counter_tick_ns) / static_cast<double>(count));
    }
  }
  fmt::print("{}", table);
}

void report_cycles(CallSite site, aclshmem_prof_pe_t** result, bool prints) {
  shmem_call(site, [&](const Call& call, Sessions& sessions) {
    aclshmem_prof_pe_t* counts = sessions.require_current().instance().state->profs;
    if (result != nullptr) *result = counts;
    if (prints && counts != nullptr) print_cycles(call, *counts);
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void aclshmemx_get_prof(aclshmem_prof_pe_t** counts, bool prints) { report_cycles(TILEPOD_THIS_CALL, counts, prints); }

void aclshmemx_show_prof() { report_cycles(TILEPOD_THIS_CALL, nullptr, true); }

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
