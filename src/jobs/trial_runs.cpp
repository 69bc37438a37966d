#include "jobs/trial_runs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <sstream>

#include "jobs/profile.hpp"
#include "ordering/recorder.hpp"
#include "report/source_lines.hpp"
#include "toolchain/driver.hpp"
#include "toolchain/files.hpp"
#include "toolchain/source_cache.hpp"

namespace tilepod::jobs {

namespace fs = std::filesystem;
using toolchain::Arguments;

report::CheckReport with_absolute_paths(report::CheckReport report) {
  for (report::Finding& finding : report.findings) {
    for (report::Site& site : finding.sites) site.source.file = fs::absolute(site.source.file).lexically_normal();
  }
  return report;
}

/// While it lives, there is no input, and all output goes to the file.
class TrialRuns::Muffled {
 public:
  explicit Muffled(const TrialRuns& runs) : runs_(runs) {
    std::fflush(nullptr);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    const int output = open(runs.output_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    for (int stream = 0; stream < std::ssize(own_); ++stream) {
      own_[stream] = fcntl(stream, F_DUPFD_CLOEXEC, own_.size());
      dup2(stream == STDIN_FILENO ? nothing : output, stream);
    }
    close(nothing);
    close(output);
    if (runs.runs_in_copy_) fs::current_path(runs.project_.in_copy(runs.working_folder_));
  }

  ~Muffled() {
    std::fflush(nullptr);
    for (int stream = 0; stream < std::ssize(own_); ++stream) dup2(own_[stream], stream), close(own_[stream]);
    std::error_code ignored;
    fs::current_path(runs_.working_folder_, ignored);
  }
  Muffled(const Muffled&) = delete;
  Muffled& operator=(const Muffled&) = delete;

 private:
  const TrialRuns& runs_;
  std::array<int, 3> own_{};
};

TrialRuns::TrialRuns(const toolchain::Installation& installation, CheckOptions options, std::string build_command)
    : installation_(installation), options_(std::move(options)), build_command_(std::move(build_command)) {
  options_.run.command = program_and_arguments(options_.run.command);
  options_.suppressions.clear();
  options_.takes_warnings_as_errors = false;
  original_ = options_.run;
  if (!build_command_.empty()) {
    project_.copy_working_folder();
    return;
  }
  const Muffled muffled(*this);
  const Arguments flags = toolchain::joined(chip_flags(original_), original_.build_flags);
  project_.copy_files(
      toolchain::own_sources_of(installation, toolchain::build_cached(installation, original_.command.front(), flags)));
}

bool TrialRuns::build() {
  options_.run = original_;
  Arguments& command = options_.run.command;
  runs_in_copy_ = !build_command_.empty();
  if (runs_in_copy_) {
    for (std::string& word : command) {
      if (word.starts_with((working_folder_ / "").string())) word = project_.in_copy(word);
    }
    const Muffled muffled(*this);
    return toolchain::run({"sh", "-c", build_command_}) == 0;
  }
  Arguments flags = chip_flags(original_);
  for (const std::string& flag : std::exchange(options_.run.build_flags, {})) {
    if (flag.starts_with("-I")) flags.push_back("-I" + project_.in_copy(flag.substr(2)).string());
    flags.push_back(flag);
  }
  const fs::path source = project_.in_copy(command.front());
  command.front() = project_.scratch() / source.stem().concat(".out");
  const Muffled muffled(*this);
  return toolchain::compile(installation_,
                            toolchain::joined(toolchain::command_for_source(source, flags), {"-o", command.front()}),
                            {toolchain::precompiled_folder(), true}) == 0;
}

std::string TrialRuns::complaint() const {
  std::istringstream lines(toolchain::read_file(output_));
  std::string last;
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t at = line.find("error: "); at != std::string::npos) return line.substr(at);
    if (!line.empty()) last = line;
  }
  return last;
}

report::CheckReport TrialRuns::check() {
  const Muffled muffled(*this);
  const auto if_cut_short = [this](const report::CheckReport& report) {
    if (report.ending == report::Status::Interrupted) clean_up();
  };
  return with_absolute_paths(check_program(installation_, options_, if_cut_short).report);
}

void TrialRuns::trace(std::uint64_t blocks, bool passes_lone_waits, const UseTraces& use) {
  fabric::Job job;
  job->timeout_seconds = options_.run.timeout_seconds;
  job->traced_blocks = blocks;
  job->passes_lone_waits = passes_lone_waits;
  ordering::Recorder recorder(blocks, events::kMostTracedItems);
  events::Observer observer(job, recorder, options_.run.seed);
  std::map<std::uint64_t, std::vector<report::SourceLine>> lines;
  ordering::Traces traces;
  {
    const Muffled muffled(*this);
    JobCommand command = job_command(installation_, options_.run);
    command.before_dying = [this] { clean_up(); };
    supervise(job, command, &observer);
    traces = recorder.finish();
    for (const ordering::Stack& stack : traces.stacks) {
      for (const std::uint64_t site : stack.sites) {
        const events::SiteTable::Place place = observer.sites().place_of(site);
        for (report::SourceLine& line : lines[site] = report::users_lines_in(place.binary, place.address))
          line.file = fs::absolute(line.file).lexically_normal();
      }
    }
  }
  use(traces, [&lines](std::uint64_t site) { return lines.at(site); });
}

std::optional<double> TrialRuns::predict() {
  const Muffled muffled(*this);
  std::map<int, double> by_rank{{0, 0.0}};
  const timing::Target target = chosen_target(options_.run);
  timing::PodModel model(target, [&by_rank](const auto& launch) { by_rank[launch->rank] += launch->duration(); });
  JobCommand command = job_command(installation_, options_.run);
  command.before_dying = [this] { clean_up(); };
  const int status = TimedJob(model, target, options_.run).run(command);
  unsetenv(fabric::kTimedVariable);
  if (status == fabric::kFoundError) return std::nullopt;
  return std::ranges::max_element(by_rank, {}, [](const auto& entry) { return entry.second; })->second;
}

}  // namespace tilepod::jobs
