#include "check/pipe_flags.hpp"

#include <fmt/core.h>

#include "check/pipe_rules.hpp"

namespace tilepod::check {

using events::ActorKind;

std::string PipeFlags::text_of(const Name& name) const {
  const auto [source, destination, id] = name;
  return core_.who()->spelling.flag(pipe_of(source), pipe_of(destination), id);
}

void PipeFlags::report_misuse(const std::string& message, const std::string& hint) {
  const ActionPtr action = core_.act_at(core_.call(), kScalar);
  findings_.add({Fault::Misuse}, *action, nullptr, [&] { return Wording{message, hint, {{action, "is called"}}}; });
}

void PipeFlags::check_pipe(Lane lane, const char* use) {
  const bool is_cube = kind_ == ActorKind::Cube;
  const bool is_foreign = is_cube ? lane == kVector : lane == kCube || lane == kMte1 || lane == kFix;
  if (!kind_ || !is_foreign) return;
  report_misuse(
      fmt::format("{} names PIPE_{}, which a {} core does not have", use, name_of(lane), is_cube ? "cube" : "vector"),
      is_cube ? "a cube core has M, MTE1, MTE2, MTE3 and FIX" : "a vector core has S, V, MTE2 and MTE3");
}

void PipeFlags::flag(const events::Flag& flag) {
  if (!is_one_pipe(flag.source) || !is_one_pipe(flag.destination)) return;  // the runtime refuses it
  const Name name{lane_of(flag.source), lane_of(flag.destination), flag.id};
  Bit& bit = bits_[name];
  if (flag.is_set) return set(name, bit, flag.origin);
  if (bit.sets.empty()) {
    ++bit.early_waits;
    return;
  }
  core_.order(std::get<1>(name), bit.sets.front().finished);
  bit.sets.erase(bit.sets.begin());
}

void PipeFlags::set(const Name& name, Bit& bit, events::Origin origin) {
  const Lane source = std::get<0>(name);
  const Lane destination = std::get<1>(name);
  const bool is_by_program = origin == events::Origin::Program;
  if (is_by_program) check_pipe(source, "the flag");
  if (is_by_program) check_pipe(destination, "the flag");
  const LaneTimes finished = core_.finished_on(source);
  if (bit.early_waits > 0) {
    --bit.early_waits;
    return core_.order(destination, finished);
  }
  if (!bit.sets.empty()) {
    const ActionPtr again = core_.act_at(core_.call(), source);
    const ActionPtr first = core_.act_at(bit.sets.back().call, source);
    findings_.add({Fault::UnbalancedFlag}, *again, first.get(), [&] {
      const bool is_clash = !is_by_program;
      return Wording{
          is_clash ? fmt::format("{} uses the flag {} inside, and the kernel has left it set", again->call.name.data(),
                                 text_of(name))
                   : fmt::format("the flag {} is set twice with no wait in between; the chip has one bit, and may hang",
                                 text_of(name)),
          is_clash && again->call.is_of_shmem() ? events::kCureForSyncId
          : is_clash
              ? "wait for your flag first, or give it another id: transfers use ids 0 to 2"
              : core_.who()->spelling.either(
                    "wait for the flag before setting it again, or use a second id",
                    "wait for the flag before setting it again, or take an id that no queue uses from AllocEventID"),
          {{again, "sets it again"}, {first, "sets it"}},
          {report::Remedy::Balance}};
    });
    bit.sets.erase(bit.sets.begin(), bit.sets.end() - 1);
  }
  bit.sets.push_back({finished, core_.call(), is_by_program});
  // After a double set, a wait takes the later one, so that one mistake gives one report.
  if (bit.sets.size() > 1) bit.sets.front().finished = finished;
}

void PipeFlags::barrier(const events::Barrier& barrier) {
  const Pipe pipe = barrier.pipe;
  if (pipe == Pipe::All) return core_.drain_all();
  if (!is_one_pipe(pipe)) return;
  if (pipe == Pipe::S) {
    return report_misuse(core_.who()->spelling.barrier(pipe) + " is a hardware error",
                         "remove it: the scalar unit runs in order");
  }
  if (barrier.origin == events::Origin::Program) check_pipe(lane_of(pipe), "the barrier");
  core_.drain(lane_of(pipe));
}

void PipeFlags::end_kernel() {
  for (const auto& entry : bits_) {
    const Name& name = entry.first;
    if (entry.second.sets.empty() || !entry.second.sets.back().is_by_program) continue;
    const ActionPtr set = core_.act_at(entry.second.sets.back().call, std::get<0>(name));
    findings_.add({Fault::UnbalancedFlag}, *set, nullptr, [&] {
      return Wording{fmt::format("the flag {} is still set when the kernel ends, and may release a later kernel early",
                                 text_of(name)),
                     op_of(*set) == "EnQue" ? "call DeQue for each EnQue"
                                            : fmt::format("add {}{} before the kernel returns",
                                                          core_.who()->spelling.wait_flag(), text_of(name)),
                     {{set, "sets it"}},
                     {report::Remedy::Balance}};
    });
  }
}

}  // namespace tilepod::check
