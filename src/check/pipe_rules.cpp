#include "check/pipe_rules.hpp"

#include <fmt/core.h>

namespace tilepod::check {
namespace {

/// The calls of a queue that hold the same flag, if there are any.
std::string cure_by_queue(Lane from, Lane to) {
  static constexpr std::array<std::tuple<Lane, Lane, const char*>, 5> kQueues = {{{kMte2, kVector, "VECIN"},
                                                                                  {kVector, kMte3, "VECOUT"},
                                                                                  {kMte2, kMte1, "A1 or B1"},
                                                                                  {kMte1, kCube, "A2 or B2"},
                                                                                  {kCube, kFix, "CO1"}}};
  for (const auto& [filler, emptier, position] : kQueues) {
    if (from == filler && to == emptier) return fmt::format(", or the EnQue and DeQue of a queue at {}", position);
    if (from == emptier && to == filler)
      return fmt::format(", or the FreeTensor and AllocTensor of a queue at {}", position);
  }
  return {};
}

bool is_staged(const Action& action) {
  using enum events::Purpose;
  return action.call.purpose == ShmemStaged || action.call.purpose == ShmemStagedByDefault;
}

/// Empty unless one of the two is SHMEM's use of a staging buffer.
std::string cure_for_staging(const Action& earlier, const Action& later) {
  using enum events::Purpose;
  if (!is_staged(earlier) && !is_staged(later)) return {};
  const Action& staged = is_staged(earlier) ? earlier : later;
  return fmt::format("{} stages its data there: {}, or ", op_of(staged),
                     staged.call.purpose == ShmemStaged ? "give it a buffer that the kernel does not use"
                                                        : "move its buffer with aclshmemx_set_mte_config");
}

}  // namespace

const char* verb_of(Use use) { return use == Use::Read ? "reads" : use == Use::Write ? "writes" : "adds to"; }

std::string_view op_of(const Action& action) { return action.call.name.data(); }

std::string Touch::describe() const { return fmt::format("{} {}", verb_of(use), extent.text()); }

std::optional<Verdict> judge_hazard(const Touch& earlier, const Touch& later) {
  return judge_hazard({earlier.action->stamp.lane, earlier.extent, earlier.use},
                      {later.action->stamp.lane, later.extent, later.use}, later.action->who->is_on_a5);
}

std::optional<Verdict> judge_hazard(const PipeAccess& earlier, const PipeAccess& later, bool is_on_a5) {
  constexpr Verdict kError{Fault::PipeHazard, true};
  constexpr Verdict kWarning{Fault::PipeHazard, false};
  if (earlier.lane != later.lane) return kError;
  switch (later.lane) {
    case kVector:
      if (is_on_a5) return std::nullopt;
      // The 910's library keeps the end of UB for itself, and orders its own uses of it.
      if (earlier.extent.span().begin == isa::kStartOfReserve && later.extent.span().begin == isa::kStartOfReserve)
        return std::nullopt;
      // Instructions start in order, so only a read of an unfinished result is sure to go wrong.
      return earlier.use != Use::Read && later.use == Use::Read ? kError : kWarning;
    case kCube:
      return std::max(earlier.extent.bytes(), later.extent.bytes()) < isa::kSelfOrderingAccumulatorBytes
                 ? std::optional(kError)
                 : std::nullopt;
    case kMte2:
    case kMte3:
      return kError;
    case kMte1:
    case kFix:
      return kWarning;
    default:
      return std::nullopt;
  }
}

Wording word_hazard(const Touch& earlier, const Touch& later, const std::string& place) {
  const Lane from = earlier.action->stamp.lane;
  const Lane to = later.action->stamp.lane;
  const events::Spelling& spelling = later.action->who->spelling;
  std::string hint = fmt::format("put {} between the two", spelling.barrier(pipe_of(to)));
  if (from != to) {
    hint = fmt::format("put {0}{2} after the {3} and {1}{2} before the {4}", spelling.set_flag(), spelling.wait_flag(),
                       spelling.flag(pipe_of(from), pipe_of(to), "id"), op_of(*earlier.action), op_of(*later.action));
  }
  if (from == kScalarToUb)
    hint += spelling.either(", or dsb(DSB_UB) between the two", ", or DataSyncBarrier<MemDsbT::UB>() between the two");
  if (place == name_of(events::Space::Ub) && is_staged(*earlier.action) && is_staged(*later.action)) {
    hint = fmt::format(
        "the two calls share a staging buffer: give each its own, or put {0}{2} and {1}{2} between the "
        "two, or aclshmem_quiet()",
        spelling.set_flag(), spelling.wait_flag(), spelling.flag(Pipe::Mte3, Pipe::Mte2, "id"));
  } else if (earlier.action->call.is_of_shmem() || later.action->call.is_of_shmem()) {
    hint =
        fmt::format("{}{}, or aclshmem_quiet() between the two",
                    place == name_of(events::Space::Ub) ? cure_for_staging(*earlier.action, *later.action) : "", hint);
  } else if (spelling.is_ascend_c) {
    hint += cure_by_queue(from, to);
  }
  return {fmt::format("{} {} {} of {} while the {} before it may still be {} them", op_of(*later.action),
                      verb_of(later.use), Extent(*later.extent.overlap(earlier.extent)).text(), place,
                      op_of(*earlier.action), earlier.use == Use::Read ? "reading" : "writing"),
          hint,
          {{later.action, later.describe()}, {earlier.action, earlier.describe()}},
          {report::Remedy::Order}};
}

}  // namespace tilepod::check
