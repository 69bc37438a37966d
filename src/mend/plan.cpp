#include "mend/plan.hpp"

#include <algorithm>

namespace tilepod::mend {

using ordering::Index;
using ordering::Insertion;
using ordering::Kind;

std::vector<Insertion> Plan::insertions_of(const Step& step, std::size_t number) const {
  const ordering::Trace& trace = traces.cores[number];
  const auto flag_in = [&trace](const Places::Run& run) -> const ordering::Item* {
    for (Index index = run.first; index <= run.last; ++index) {
      if (trace.at(index).is_flag() && trace.at(index).is_by_program) return &trace.at(index);
    }
    return nullptr;
  };
  std::vector<Insertion> insertions;
  for (const Places::Run& run : places.runs(number, step.place)) {
    Insertion insertion{step.side == Side::Before ? run.first : run.last + 1, step.sync};
    const ordering::Item* model = step.id == Step::Id::Twin ? flag_in(run) : nullptr;
    if (step.id == Step::Id::Twin) {
      if (model == nullptr) continue;
      insertion.sync = {model->kind == Kind::Set ? Kind::Wait : Kind::Set, model->lane, model->destination, model->id};
    } else if (step.id != Step::Id::Constant) {
      const std::vector<Places::Run>& models = places.runs(number, step.model);
      auto nearest = std::ranges::lower_bound(models, insertion.before, {}, &Places::Run::first);
      if (nearest != models.begin() && (step.id == Step::Id::AsBefore || nearest == models.end())) --nearest;
      model = nearest != models.end() ? flag_in(*nearest) : nullptr;
      insertion.sync.id = model != nullptr ? model->id : 0;
    }
    insertions.push_back(insertion);
  }
  return insertions;
}

ordering::Outcome Plan::rehearse_with(const Steps& more, const OnGap& on_gap) const {
  ordering::Outcome total;
  for (std::size_t trace = 0; trace < traces.cores.size(); ++trace) {
    std::vector<Insertion> insertions;
    for (const Side side : {Side::After, Side::Before}) {
      for (const Steps* list : {&steps, &more}) {
        for (const Step& step : *list) {
          if (step.side == side) std::ranges::move(insertions_of(step, trace), std::back_inserter(insertions));
        }
      }
    }
    std::ranges::stable_sort(insertions, {}, &Insertion::before);
    const ordering::Outcome outcome =
        ordering::rehearse(traces.cores[trace], {insertions}, [&](const ordering::Gap& gap) {
          on_gap(trace, gap);
          return true;
        });
    total = {total.flag_faults + outcome.flag_faults, total.nanoseconds + outcome.nanoseconds};
  }
  return total;
}

std::optional<Edit> Plan::edit_of(const Step& step) const {
  const auto code_of = [this](const Place& place) -> const Code& {
    return codes_.try_emplace(place.file, *place.file).first->second;
  };
  const Place& place = places[step.place];
  if (step.side == Side::After && place.statement().form == Statement::Form::Jump) return std::nullopt;
  std::optional<std::string> code;
  if (step.id == Step::Id::Twin) {
    code = code_of(place).twin_of(place.statement());
  } else if (step.id == Step::Id::Constant) {
    code = code_of(place).sync(step.sync);
  } else if (const auto id = code_of(places[step.model]).last_argument(places[step.model].statement())) {
    code = code_of(place).sync(step.sync, *id);
  }
  if (!code) return std::nullopt;
  Edit edit{place.file, {place.index, step.side, std::move(*code)}};
  return banned_.contains(edit.key()) ? std::nullopt : std::optional(std::move(edit));
}

bool Plan::allows(const Steps& more) const {
  return std::ranges::all_of(more, [this](const Step& step) { return edit_of(step).has_value(); });
}

std::vector<Edit> Plan::edits() const {
  std::vector<Edit> all;
  for (const Step& step : steps) all.push_back(*edit_of(step));
  return all;
}

}  // namespace tilepod::mend
