#include "timing/replay.hpp"

namespace tilepod::timing {

Replay::Replay(const chip::Chip& chip, const Catalogue& catalogue, Changes changes)
    : replacements_(std::move(changes.replacements)),
      forms_(catalogue.forms),
      engine_(chip, catalogue, forms_, changes.l2),
      is_made_here_(catalogue.earlier_posts.size()) {
  forms_.change_each([&changes](Op& form) {
    if (form.kind == OpKind::FailedPoll || (changes.keeps && !changes.keeps(form)))
      form.kind = form.has_place() ? OpKind::Skipped : OpKind::Nothing;
  });
}

void Replay::add(const Track& recorded, double start) {
  Track& track = tracks_.emplace_back();
  track.device = recorded.device;
  track.order = recorded.order;
  auto place = recorded.ops.places.begin();
  for (const OpList::Entry& entry : recorded.ops.entries) {
    const Op& form = forms_[entry.form];
    if (form.makes_post()) is_made_here_[place->post] = true;
    if (form.has_place()) ++place;
  }
  if (replacements_.empty()) return void(cores_.push_back(engine_.make_core(track, recorded, start)));

  track.ops.places = recorded.ops.places;
  track.traffic = recorded.traffic;
  for (const OpList::Entry& entry : recorded.ops.entries) {
    const Op form = forms_[entry.form];
    const auto others = form.is_synchronisation() ? replacements_.find(form.site) : replacements_.end();
    track.ops.entries.push_back({others == replacements_.end() ? entry.form : Forms::kNothing, entry.before});
    if (others == replacements_.end()) continue;
    for (const Op& other : others->second) track.ops.add(forms_, other);
  }
  cores_.push_back(engine_.make_core(track, track, start));
}

double Replay::run() {
  for (const auto& core : cores_) engine_.wake(*core);
  for (std::uint32_t post = 1; post < is_made_here_.size(); ++post) {
    if (!is_made_here_[post]) engine_.grant_post(post);
  }
  while (engine_.next_time() < kNever) engine_.advance();
  double end = 0;
  for (const auto& core : cores_) end = std::max(end, core->clock().at);
  return end;
}

}  // namespace tilepod::timing
