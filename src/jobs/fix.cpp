#include "jobs/fix.hpp"

#include <fmt/core.h>

#include "jobs/terminal.hpp"
#include "jobs/trial_runs.hpp"
#include "mend/remedies.hpp"
#include "report/counted.hpp"
#include "report/suppressions.hpp"
#include "toolchain/source_cache.hpp"

namespace tilepod::jobs {
namespace {

using report::Finding;
using report::Remedy;

constexpr int kMostBuilds = 16;
constexpr int kMostTriesOfAStage = 5;

/// In the order in which they are mended, since each can hide or cause the next.
enum class Stage : std::uint8_t { Flags, Order, WriteBack, Refetch, Fence, None };

Stage stage_of(const Finding& finding) {
  static constexpr std::array kByRemedy = {Stage::None,    Stage::Flags,     Stage::Order, Stage::Order,
                                           Stage::Refetch, Stage::WriteBack, Stage::Fence};
  return kByRemedy.at(finding.remedy.kind);
}

std::ptrdiff_t count_in(const report::CheckReport& report, Stage stage) {
  return std::ranges::count(report.findings, stage, stage_of);
}

bool has_stalled(const report::CheckReport& report) {
  return std::ranges::any_of(report.findings, [](const Finding& one) {
    return one.kind == events::Fault::Deadlock && stage_of(one) == Stage::Flags;
  });
}

class Mending {
 public:
  Mending(const toolchain::Installation& installation, const CheckOptions& options, const std::string& build_command,
          const report::CheckReport& found)
      : runs_(installation, options, build_command), project_(runs_.project()), present_(with_absolute_paths(found)) {
    for (const std::string& file : options.suppressions) suppressions_.read(file);
    result_.found = found.findings.size();
  }

  report::FixReport run() {
    const bool had_stalled = has_stalled(present_);
    for (Stage stage = next_stage(); stage != Stage::None && builds_ < kMostBuilds; stage = next_stage()) mend(stage);
    for (const Finding& finding : present_.findings) result_.left.push_back({in_original(finding), why_left(finding)});
    if (result_.insertions.empty()) return result_;
    result_.patch = std::string(report::FixReport::kFirstLine) + project_.diff();
    result_.ending = present_.ending;
    if (is_built_ || runs_.build()) result_.time_with = runs_.predict();
    runs_.use_original();
    if (!had_stalled) result_.time_without = runs_.predict();
    std::ranges::stable_sort(result_.insertions, {}, &report::FixReport::Insertion::line);
    return result_;
  }

 private:
  Stage next_stage() const {
    for (const Stage stage : {Stage::Flags, Stage::Order, Stage::WriteBack, Stage::Refetch, Stage::Fence}) {
      if (count_in(present_, stage) > 0 && !failures_.contains(stage)) return stage;
    }
    return Stage::None;
  }

  std::vector<mend::Edit> propose(Stage stage, const std::vector<Finding>& findings) {
    if (stage > Stage::Order) return mend::clean_and_fence(project_, findings, banned_);
    std::uint64_t blocks = 0;
    for (const Finding& finding : findings) {
      for (const report::Site& site : finding.sites)
        blocks |= site.block >= 0 ? std::uint64_t{1} << site.block % 64 : 0;
      // The last block often has the tail of the work.
      if (!finding.blocks.empty()) blocks |= std::uint64_t{1} << *finding.blocks.rbegin() % 64;
    }
    std::vector<mend::Edit> edits;
    if (!is_built_) result_.insertions.empty() ? runs_.use_original() : void(is_built_ = runs_.build());
    runs_.trace(blocks, has_stalled(present_), [&](const ordering::Traces& traces, const ordering::Locate& locate) {
      const mend::Places places(traces, project_, locate);
      mend::Plan plan(traces, places, banned_);
      stage == Stage::Flags ? mend::balance_flags(plan) : mend::order_accesses(plan, findings);
      edits = plan.edits();
    });
    return edits;
  }

  void mend(Stage stage) {
    std::vector<Finding> findings = present_.findings;
    std::erase_if(findings, [stage](const Finding& finding) { return stage_of(finding) != stage; });
    std::string failure = stage == Stage::Flags ? "no statement runs as often as the missing set or wait would have to"
                                                : "no statement between the two accesses is a place for it";
    for (int tries = 0; tries < kMostTriesOfAStage && builds_ < kMostBuilds; ++tries) {
      const std::vector<mend::Edit> edits = propose(stage, findings);
      if (edits.empty()) break;
      std::vector<report::FixReport::Insertion> insertions;
      for (const mend::Edit& edit : edits) {
        banned_.insert(edit.key());
        const mend::Statements& statements = edit.file->statements();
        const mend::Statement& statement = statements[edit.addition.statement];
        const bool is_after = edit.addition.side == mend::Side::After;
        const int line = statements.line_of(is_after ? statement.last : statement.first);
        insertions.push_back({project_.in_original({edit.file->path(), line}), edit.addition.side != mend::Side::Before,
                              edit.addition.code});
      }
      announce("checking a copy with " + report::counted(edits.size(), "more statement"));
      const mend::Project::Files earlier = project_.apply(edits);
      if (failure = objection(stage); failure.empty()) {
        result_.insertions.insert(result_.insertions.end(), insertions.begin(), insertions.end());
        return;
      }
      project_.restore(earlier);
      is_built_ = false;
    }
    failures_[stage] = failure;
  }

  /// Builds and checks the copy. Empty if it is better than the last, whose place it then takes.
  std::string objection(Stage stage) {
    ++builds_;
    if (!(is_built_ = runs_.build())) return "the copy with it does not build: " + runs_.complaint();
    report::CheckReport tried = runs_.check();
    std::erase_if(tried.findings,
                  [this](const Finding& finding) { return suppressions_.accepts(in_original(finding)); });
    const bool was_stopped = has_stalled(present_);
    if (tried.ending > present_.ending && !was_stopped) return "the copy with it fails: " + runs_.complaint();
    const bool is_progress =
        stage == Stage::Order || (stage == Stage::Flags && !has_stalled(tried))
            ? count_in(tried, stage) < count_in(present_, stage) || (was_stopped && count_in(tried, stage) == 0)
            : count_in(tried, stage) == 0;
    if (!is_progress) return "the copy with it has the same finding";
    for (const Stage other : {Stage::Flags, Stage::Order, Stage::WriteBack, Stage::Refetch, Stage::None}) {
      const bool may_be_uncovered = was_stopped || (other > stage && other != Stage::None);
      if (other != stage && !may_be_uncovered && count_in(tried, other) > count_in(present_, other))
        return "the copy with it has new findings";
    }
    present_ = std::move(tried);
    return {};
  }

  Finding in_original(Finding finding) {
    for (report::Site& site : finding.sites) site.source = project_.in_original(site.source);
    return finding;
  }

  std::string why_left(const Finding& finding) {
    using enum events::Fault;
    const Stage stage = stage_of(finding);
    if (stage == Stage::None && (finding.kind == Race || finding.kind == SignalResidue || finding.kind == Deadlock))
      return "it lies between cores, streams or ranks, and no statement within one core can order those";
    if (stage == Stage::None) return "it is no matter of a missing flag, barrier, fence or dcci";
    const report::SourceLine& line = finding.sites.at(finding.remedy.site).source;
    if (line.line == 0) return "the program has no line tables";
    if (project_.open(line.file) == nullptr) return "its file is not among the sources that are copied and rebuilt";
    return failures_.contains(stage) ? failures_.at(stage) : fmt::format("{} builds were not enough", kMostBuilds);
  }

  TrialRuns runs_;
  mend::Project& project_;
  report::Suppressions suppressions_;
  report::CheckReport present_;  // of the copy as it is now
  report::FixReport result_;
  std::set<std::string> banned_;
  std::map<Stage, std::string> failures_;
  int builds_ = 0;
  bool is_built_ = false;
};

}  // namespace

void check_is_rebuildable(const CheckOptions& options, const std::string& build_command) {
  const auto program = std::ranges::find_if(options.run.command, [](const std::string& word) { return word != "--"; });
  if (program == options.run.command.end() || toolchain::is_source_file(*program) == build_command.empty()) return;
  throw toolchain::UsageError(
      build_command.empty()
          ? fmt::format("--fix has to rebuild '{}': give a source file, or the command that builds it in --build",
                        *program)
          : fmt::format("--build is for a program, and tilepod builds the source file '{}' by itself", *program));
}

report::FixReport fix_program(const toolchain::Installation& installation, const CheckOptions& options,
                              const std::string& build_command, const report::CheckReport& found) {
  return found.findings.empty() ? report::FixReport() : Mending(installation, options, build_command, found).run();
}

}  // namespace tilepod::jobs
