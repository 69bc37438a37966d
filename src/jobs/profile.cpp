#include "jobs/profile.hpp"

#include "ordering/recorder.hpp"
#include "ordering/surplus.hpp"
#include "report/source_lines.hpp"

namespace tilepod::jobs {
namespace {

class ModelAndRecorder : public events::Listener {
 public:
  explicit ModelAndRecorder(timing::PodModel& model) : model_(model) {}

  void ask_for_details(fabric::Job& job) { *(wants_details_ = &job->wants_details) = true; }

  void receive(events::ActorId actor, std::span<const events::Event> batch) override {
    model_.receive(actor, batch);
    if (!recorder_) return;
    recorder_->receive(actor, batch);
    if (!recorder_->is_overrun()) return;
    recorder_.reset();
    *wants_details_ = false;
  }

  ordering::Traces finish() { return recorder_ ? recorder_->finish() : ordering::Traces{.is_whole = false}; }

 private:
  timing::PodModel& model_;
  std::optional<ordering::Recorder> recorder_{std::in_place, ~std::uint64_t{0}, 4 * events::kMostTracedItems};
  std::atomic<bool>* wants_details_ = nullptr;
};

}  // namespace

const chip::Chip* chosen_chip(const RunOptions& options) {
  const char* name = options.chip.empty() ? std::getenv(fabric::kChipVariable) : options.chip.c_str();
  return name != nullptr && *name != '\0' ? &chip::chip_named(name) : nullptr;
}

timing::Target chosen_target(const RunOptions& options) {
  timing::Target target{chosen_chip(options)};
  if (!options.system.empty()) target.system = chip::system_named(options.system);
  if (target.system) target.system->check_room_for(options.ranks);
  return target;
}

TimedJob::TimedJob(timing::PodModel& model, const timing::Target& target, const RunOptions& options,
                   events::Listener* listener)
    : observer_(job_, listener != nullptr ? *listener : model, 0, &model) {
  job_->timeout_seconds = options.timeout_seconds;
  job_->skips_data = options.skips_data;
  if (target.system) job_->ranks_per_server = target.system->devices_before_slow_tier(model.chip().speeds);
  setenv(fabric::kTimedVariable, "1", 1);
}

int predict_program(const toolchain::Installation& installation, const RunOptions& options) {
  const JobCommand command = job_command(installation, options);
  const timing::Target target = chosen_target(options);
  timing::PodModel model(target, [](const auto& /*launch*/) {});
  return TimedJob(model, target, options).run(command);
}

ProfileResult profile_program(const toolchain::Installation& installation, const RunOptions& options,
                              timing::Profiler::Wanted wanted,
                              const std::function<void(const report::Profile&)>& if_cut_short) {
  using report::Status;
  JobCommand command{};
  timing::Target target;
  prepare_or_conclude([&] { target = chosen_target(options), command = job_command(installation, options); },
                      [&](Status status) {
                        report::Profile empty;
                        empty.status = status;
                        if_cut_short(empty);
                      });
  timing::Profiler profiler(target, wanted);
  ModelAndRecorder listener(profiler.model());
  TimedJob job(profiler.model(), target, options, &listener);
  listener.ask_for_details(job.job());
  const auto conclude = [&](Status ending) {
    ordering::Traces traces = listener.finish();
    const bool is_too_long = !traces.is_whole && ending == Status::Clean;
    const auto own_lines = [&job](std::uint64_t site) {
      const events::SiteTable::Place place = job.sites().place_of(site);
      return report::is_by_operator(place.binary, place.address) ? std::vector<report::SourceLine>()
                                                                 : report::users_lines_in(place.binary, place.address);
    };
    const auto line_of = [&job](std::uint64_t site) {
      const events::SiteTable::Place place = job.sites().place_of(site);
      return report::line_of_call_in(place.binary, place.address);
    };
    const auto is_in_hccl = [&job](std::uint64_t site) {
      return job.sites().place_of(site).binary.path.ends_with("/libtilepod_collectives.so");
    };
    report::Profile profile =
        profiler.conclude({line_of, is_in_hccl}, ordering::find_surplus(std::move(traces), own_lines));
    if (is_too_long)
      profile.notes.emplace_back("the kernels run too many instructions to tell which barriers and flags they need");
    profile.status = ending == Status::Clean && profile.kernels.empty() ? Status::NothingChecked : ending;
    profile.has_data = !options.skips_data;
    if (!profile.has_data) {
      profile.notes.emplace_back(
          "--no-data skipped the arithmetic, so the program's results are wrong, and its own checks may fail");
    }
    return profile;
  };
  command.before_dying = [&] { if_cut_short(conclude(Status::Interrupted)); };
  const int status = job.run(command);
  const Status ending = job.ending(status);
  const bool has_found_error = ending == Status::Failed && status == fabric::kFoundError;
  ProfileResult result{conclude(has_found_error ? Status::Findings : ending), status};
  if (result.profile.status == Status::NothingChecked) result.exit_status = fabric::kBadUsage;
  return result;
}

}  // namespace tilepod::jobs
