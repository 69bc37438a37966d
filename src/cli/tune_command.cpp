#include "cli/tune_command.hpp"

#include <fmt/core.h>

#include "cli/bench_command.hpp"
#include "cli/flag_values.hpp"
#include "cli/job_options.hpp"
#include "cli/report_file.hpp"
#include "jobs/terminal.hpp"
#include "report/profile.hpp"
#include "toolchain/files.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"
#include "tune/catlass_file.hpp"
#include "tune/fused_tuning.hpp"
#include "tune/shape_list.hpp"
#include "tune/trial.hpp"
#include "tune/tuning.hpp"

namespace tilepod::cli {
namespace {

struct TuneOptions {
  std::string subject = "gemm";
  int ranks = 0;
  std::string system;
  std::string shape;
  std::string shapes;
  std::string chip;
  std::string type;
  std::string layout_a;
  std::string layout_b;
  std::string family;
  std::string policy;
  std::string l1;
  std::string l0;
  std::string swizzle;
  std::string file;
  std::string kernel;
  std::string build = "tilepod cc {file} -o {program}";
  std::string run;
  std::string json;
  bool verifies = false;
  tune::SearchOptions search;
};

class TuneRun {
 public:
  TuneRun(const toolchain::Installation& installation, const TuneOptions& options)
      : installation_(installation),
        options_(options),
        json_("--json", options.json, ReportKind::Tuning,
              {options.shapes, options.file, options.chip, options.system}) {
    if (options.shape.empty() && options.shapes.empty())
      throw toolchain::UsageError("tune needs --shape MxNxK, or --shapes FILE");
    toolchain::check_size(options.file, tune::AliasFile::kMostBytes);  // before a huge file is read
    if (!options.file.empty()) file_.emplace(options.file, toolchain::read_file(options.file), options.kernel);
    chip_name_ = !options.chip.empty() ? options.chip : file_ && file_->is_for_950() ? "950" : chip::kChipNames.front();
  }

  int run() {
    const tune::Problem like = problem_without_shape();
    Names subjects = tune::kFusionNames;
    subjects.emplace_back("gemm");
    if (const auto subject = choice_of<std::size_t>("the operator", options_.subject, subjects);
        subject < tune::kFusionNames.size())
      return tune_fused(static_cast<tune::Fusion>(subject), like);
    if (options_.ranks != 0 || !options_.system.empty())
      throw toolchain::UsageError("-n and --system need a fused operator: " + listed(tune::kFusionNames));
    if (!options_.shapes.empty()) {
      tune_list(tune::read_shapes(options_.shapes, like));
    } else if (file_) {
      file_->choose_arm(tune::with_shape(like, options_.shape));
      tune_file(tune::with_shape(problem_without_shape(), options_.shape), *file_);
    } else {
      const tune::Tuning& tuning = add_tuning(tune::with_shape(like, options_.shape), pins());
      fmt::print("{}\n{}", tuning.text(), tune::aliases_for(tuning.problem, tuning.winner().config()));
    }
    if (json_.is_wanted()) json_.write(json_of(tunings_, !options_.shapes.empty()));
    if (!options_.run.empty()) return verify_file();
    int status = fabric::kClean;
    for (std::size_t index = 0; options_.verifies && index < tunings_.size(); ++index)
      status = std::max(status, verify(tunings_[index].problem, {tunings_[index].winner().config()}, 1));
    return status;
  }

 private:
  tune::Problem problem_without_shape() const {
    tune::Problem problem{};
    problem.chip = &chip::chip_named(chip_name_);
    if (file_ && file_->is_for_950() != problem.chip->is_a5) {
      throw toolchain::UsageError(fmt::format("{} is not CATLASS's kernel for the {}; choose another --chip",
                                              file_->kernel().name, problem.chip->name));
    }
    const auto layout = [this](const char* flag, const std::string& given, int operand) {
      if (given.empty()) return file_ ? file_->layout(operand) : ops::MatrixLayout::RowMajor;
      return choice_of<ops::MatrixLayout>(flag, given, operand == 0 ? Names{"row", "col"} : tune::kLayoutNames);
    };
    problem.layout_a = layout("--layout-a", options_.layout_a, 0);
    problem.layout_b = layout("--layout-b", options_.layout_b, 1);
    if (options_.type.empty() && file_) problem.type = file_->type();
    if (!options_.type.empty()) problem.type = types::type_named("--dtype", options_.type, types::kGemmTypes);
    return problem;
  }

  tune::Pins pins() const {
    tune::Pins pins;
    if (!options_.family.empty())
      pins.family = choice_of<ops::GemmFamily>("--family", options_.family, tune::kFamilyNames);
    if (!options_.policy.empty())
      pins.policy = choice_of<ops::GemmPolicy>("--policy", options_.policy, tune::kPolicyNames);
    if (!options_.l1.empty()) pins.l1 = tile_of("--l1", options_.l1);
    if (!options_.l0.empty()) pins.l0 = tile_of("--l0", options_.l0);
    if (!options_.swizzle.empty()) pins.swizzle = swizzle_of(options_.swizzle);
    return pins;
  }

  tune::SearchOptions search_options() const {
    tune::SearchOptions search = options_.search;
    search.progress = [this](const std::string& text) { jobs::show_progress(place_ + text); };
    return search;
  }

  tune::FusedProblem fused_problem(tune::Fusion fusion, const tune::Problem& product) const {
    constexpr int kUsualRanks = 8;
    tune::FusedProblem problem{
        product, fusion, options_.ranks != 0 ? options_.ranks : kUsualRanks,
        options_.system.empty() ? chip::system_of(*product.chip) : chip::system_named(options_.system)};
    problem.system.check_room_for(problem.ranks);
    if (fusion == tune::Fusion::AllGather && product.layout_a != ops::MatrixLayout::RowMajor)
      throw toolchain::UsageError("allgather_gemm takes a row-major A");
    return problem;
  }

  int tune_fused(tune::Fusion fusion, const tune::Problem& like) {
    const tune::Pins chosen = pins();
    if (file_ || options_.search.is_exhaustive ||
        chosen.family.value_or(ops::GemmFamily::Basic) != ops::GemmFamily::Basic) {
      throw toolchain::UsageError("--file, --exhaustive and families other than basic do not apply to " +
                                  options_.subject);
    }
    const bool is_list = !options_.shapes.empty();
    std::vector<tune::FusedTuning> tunings;
    for (const tune::Problem& product :
         is_list ? tune::read_shapes(options_.shapes, like) : std::vector{tune::with_shape(like, options_.shape)}) {
      const tune::FusedTuning& tuning = tunings.emplace_back(fused_problem(fusion, product), chosen, search_options());
      jobs::show_progress("");
      fmt::print("{}", !is_list ? tuning.text() : (tunings.size() == 1 ? tuning.header() : "") + tuning.line());
      std::fflush(stdout);
    }
    if (json_.is_wanted()) json_.write(json_of(tunings, is_list));
    int status = fabric::kClean;
    for (std::size_t index = 0; options_.verifies && index < tunings.size(); ++index) {
      status = std::max(
          status, verify(tunings[index].problem, tunings[index].best.front().config(), tunings[index].problem.ranks));
    }
    return status;
  }

  const tune::Tuning& add_tuning(const tune::Problem& problem, const tune::Pins& pins,
                                 const std::optional<ops::GemmConfig>& present = {}) {
    tunings_.emplace_back(problem, pins, search_options(), present);
    jobs::show_progress("");
    return tunings_.back();
  }

  void tune_list(const std::vector<tune::Problem>& problems) {
    const tune::Pins chosen = pins();
    for (const tune::Problem& problem : problems) {
      place_ = fmt::format("shape {} of {}, ", tunings_.size() + 1, problems.size());
      const tune::Tuning& tuning = add_tuning(problem, chosen);
      fmt::print("{}{}", tunings_.size() == 1 ? tune::Tuning::header() : "", tuning.line());
      std::fflush(stdout);
    }
  }

  void tune_file(const tune::Problem& problem, const tune::CatlassFile& file) {
    std::optional<ops::GemmConfig> present = file.config();
    const std::string flaw = file.flaw(problem);
    fmt::print("{}:{}: {} is CATLASS's {}\n", options_.file, file.line(), file.kernel_alias(), file.kernel().name);
    if (!flaw.empty()) fmt::print("{}.\n", flaw);
    if (const std::string work = tune::unmodelled_work(file.kernel(), problem); !work.empty())
      fmt::print("It {}, which these times leave out.\n", work);
    try {
      problem.schedule(*present);
    } catch (const ops::Error& error) {
      fmt::print("tilepod cannot run it as it is. {}.\n", error.what());
      present.reset();
    }
    tune::Pins chosen = pins();
    if (!chosen.family && file.kernel().family == ops::GemmFamily::Epilogue) chosen.family = ops::GemmFamily::Epilogue;
    const tune::Tuning& tuning = add_tuning(problem, chosen, present);
    fmt::print("{}\n", tuning.text());

    // The patch changes aliases only, so it keeps to what the host code depends on.
    tune::Candidate patched = tuning.winner();
    const tune::Pins fixed = file.pins();
    if (patched.config().family != fixed.family ||
        patched.config().policy != fixed.policy.value_or(patched.config().policy)) {
      fmt::print("The best needs another kernel class, and other host code, which no patch here changes:\n\n{}\n",
                 tune::aliases_for(problem, patched.config()));
      chosen.family = fixed.family;
      if (fixed.policy) chosen.policy = fixed.policy;
      patched = tune::Tuning(problem, chosen, options_.search, present).winner();
    }
    const bool has_pinned_tiles = chosen.l1 || chosen.l0 || chosen.swizzle || !options_.policy.empty();
    if (present && flaw.empty() && !has_pinned_tiles && patched.time * (1 + tune::kLeastGain) > tuning.start.time) {
      return fmt::print("No change of its aliases alone gains 1%.\n");
    }
    const std::string edited = file.edited(problem, patched.config());
    if (edited == file.text()) return fmt::print("The file has this configuration already.\n");
    fmt::print("With this patch it is predicted to take {}:\n\n", report::time_text(patched.time));
    print_patch(edited);
    patched_ = edited;
  }

  void print_patch(const std::string& edited) const {
    toolchain::ScratchFolder scratch;
    const std::filesystem::path changed = scratch.new_file("changed");
    toolchain::write_file(changed, edited);
    std::fflush(stdout);
    const std::string label = options_.file + "\t";  // or patch would cut the name at a space
    toolchain::run({"diff", "-au", "--label", label, "--label", label, "--", options_.file, changed});
  }

  int verify_file() const {
    if (patched_.empty()) return fmt::print("There is no patch to verify.\n"), fabric::kClean;
    std::fflush(stdout);
    const bool is_sound =
        tune::try_patch(installation_, {options_.file, options_.build, options_.run, chip_name_}, patched_);
    return is_sound ? fabric::kClean : fabric::kFoundError;
  }

  int verify(const tune::Problem& problem, const ops::FusedConfig& winner, int ranks) const {
    BenchOptions bench;
    bench.subject = options_.subject;
    bench.run.chip = chip_name_;
    bench.run.ranks = ranks;
    bench.type = types::name_of(problem.type);
    const int status = verify_product(installation_, bench, problem, winner);
    fmt::print("\n{} {}\n", problem.shape_text(),
               status == fabric::kClean ? "verified: the winner's product equals the reference in every element"
                                        : "FAILED: the winner's product is wrong");
    return status;
  }

  const toolchain::Installation& installation_;
  const TuneOptions& options_;
  ReportFile json_;
  std::optional<tune::CatlassFile> file_;
  std::string patched_;  // its text with the patch, if there is one
  std::string chip_name_;
  std::vector<tune::Tuning> tunings_;
  std::string place_;  // in a list of shapes
};

int run_tuner(const toolchain::Installation& installation, const TuneOptions& options) {
  return TuneRun(installation, options).run();
}

}  // namespace

void add_tune_command(Commands& commands) {
  auto [command, options] = commands.add<TuneOptions>(
      "tune", "Choose the configuration of a GEMM or a fused operator by its predicted time", run_tuner);
  command.add_option("OP,--op", options.subject, "gemm (default), " + listed(tune::kFusionNames));
  command.add_option("-n,-g,--ranks", options.ranks, "Of a fused operator; 8")->check(CLI::Range(1, ops::kMaxRanks));
  add_system_option(command, options.system);
  CLI::Option* shape = command.add_option("--shape", options.shape, "MxNxK");
  CLI::Option* shapes = command.add_option("--shapes", options.shapes, "A CSV file of shapes instead")->excludes(shape);
  command.add_option("--chip", options.chip, "As for run");
  command.add_option("-d,--dtype", options.type, listed(types::names_of(types::kGemmTypes)));
  command.add_option("--layout-a", options.layout_a, "row, col");
  command.add_option("--layout-b", options.layout_b, listed(tune::kLayoutNames));
  command.add_option("--family", options.family, "Pins it: " + listed(tune::kFamilyNames));
  command.add_option("--policy", options.policy, "Pins it: " + listed(tune::kPolicyNames));
  command.add_option("--l1", options.l1, "Pins the L1 tile, MxNxK");
  command.add_option("--l0", options.l0, "Pins the L0 tile, MxNxK");
  command.add_option("--swizzle", options.swizzle, "Pins it: OFFSETxDIRECTION");
  CLI::Option* file =
      command.add_option("--file", options.file, "Judge the kernel in this CATLASS source, and print a patch")
          ->excludes(shapes);
  command.add_option("--kernel", options.kernel, "Which of its kernels: an alias, a class or a line")->needs(file);
  command.add_option("--top", options.search.kept, "How many to list; 5")->check(CLI::Range(1, 1000));
  command.add_flag("--exhaustive", options.search.is_exhaustive,
                   "Time every configuration that could be the best, however long it takes");
  CLI::Option* verify = command.add_flag(
      "--verify", options.verifies, "Run the winner against the reference; with --run, check and profile the patch");
  CLI::Option* run =
      command.add_option("--run", options.run, "How to run the file's program, such as '{program} 256 512 1024'")
          ->needs(file, verify);
  command.add_option("--build", options.build, "How to build it; 'tilepod cc {file} -o {program}'")->needs(run);
  command.add_option("--json", options.json, "Also write the candidates to this file");
}

}  // namespace tilepod::cli
