#include "timing/replay.hpp"

namespace tilepod::timing {

void Replay::add(const Track& recorded, double start, const Edit& edit) {
  Track& track = tracks_.emplace_back();
  track.device = recorded.device;
  track.order = recorded.order;
  track.ops.reserve(recorded.ops.size());
  for (Op op : recorded.ops) {
    if (op.kind == OpKind::Begin) op.amount = static_cast<std::uint64_t>(start);
    const bool is_sync = op.kind == OpKind::SetFlag || op.kind == OpKind::WaitFlag || op.kind == OpKind::Barrier;
    if (const auto others = is_sync ? replacements_.find(op.site) : replacements_.end();
        others != replacements_.end()) {
      track.ops.insert(track.ops.end(), others->second.begin(), others->second.end());
      continue;
    }
    if (op.kind != OpKind::FailedPoll && (!edit || edit(op))) track.ops.push_back(op);
  }
}

double Replay::run() {
  std::vector<bool> is_made_here(catalogue_.earlier_posts.size());
  std::vector<std::unique_ptr<Engine::Core>> cores;
  for (Track& track : tracks_) {
    for (const Op& op : track.ops) {
      if (op.makes_post()) is_made_here[op.post] = true;
    }
    engine_.wake(*cores.emplace_back(engine_.make_core(track)));
  }
  for (std::uint32_t post = 1; post < is_made_here.size(); ++post) {
    if (!is_made_here[post]) engine_.grant_post(post);
  }
  while (engine_.next_time() < kNever) engine_.advance();
  double end = 0;
  for (const auto& core : cores) end = std::max(end, core->clock().at);
  return end;
}

}  // namespace tilepod::timing
