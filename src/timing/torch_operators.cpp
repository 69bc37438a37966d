#include "timing/torch_operators.hpp"

#include <fmt/core.h>

#include "timing/engine.hpp"

namespace tilepod::timing {

void TorchOperators::take(const events::Operator& work, int rank, std::uint32_t site, std::uint64_t launches) {
  ++count_;
  if (work.cast_bytes == 0) return;
  Casts& casts = casts_[{site, rank}];
  const bool is_known = !casts.digests.insert(work.cast_digest).second;
  if (launches > casts.launches && casts.count > 0) {
    casts.of_same_data += is_known ? 1 : 0;
    casts.of_same_size += casts.bytes == work.cast_bytes ? 1 : 0;
  }
  casts.launches = launches;
  casts.bytes = work.cast_bytes;
  ++casts.count;
}

void TorchOperators::add_to(report::Profile& profile, const chip::Chip& chip) const {
  if (count_ == 0) return;
  profile.notes.push_back(fmt::format(
      "PyTorch's own operators and copies ({} calls) ran on the CPU, and cost nothing in these times", count_));
  std::set<std::uint32_t> advised;
  for (const auto& [place, casts] : casts_) {
    const bool has_same_data = casts.of_same_data > 0;
    if ((!has_same_data && casts.of_same_size < 2) || !advised.insert(place.first).second) continue;
    const double time = start_time(chip.speeds, chip.cube_cores, false) +
                        2.0 * static_cast<double>(casts.bytes) / chip.speeds.hbm_bandwidth;
    profile.advice.push_back(
        {"repeated-cast",
         fmt::format(
             "npu_format_cast runs on every call, {} times{}. Each is a kernel on the chip, predicted to add {} "
             "for these {} bytes. {}",
             casts.count, has_same_data ? ", on the same data" : "", report::time_text(time), casts.bytes,
             has_same_data ? "Cast once, and keep the result" : "Let the kernel take the format that the tensor has"),
         profile.sites[place.first].source});
  }
}

}  // namespace tilepod::timing
