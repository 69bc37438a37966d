#include "cli/golden_commands.hpp"

#include "cli/flag_values.hpp"
#include "cli/report_file.hpp"
#include "fabric/job.hpp"
#include "jobs/sweep.hpp"
#include "jobs/terminal.hpp"
#include "testkit/comparison.hpp"
#include "testkit/golden.hpp"
#include "testkit/golden_folder.hpp"
#include "toolchain/process.hpp"
#include "toolchain/usage_error.hpp"

namespace tilepod::cli {
namespace {

struct GoldenOptions {
  testkit::Recipe recipe{.count = 1024, .groups = 4, .tokens = 32, .hidden = 256, .topk = 2};
  std::string operation;
  std::string type;
  std::string shape;
  std::string layout_a = "row";
  std::string layout_b = "row";
  std::string reduction = "sum";
  std::string pattern = "random";
  std::string format = "bin";
  std::string folder = "golden";
  bool writes_npy = false;
  bool overwrites = false;
  const CLI::App* command = nullptr;
};

struct CompareOptions {
  std::string actual;
  std::string expected;
  std::string type;
  std::string shape;
  std::string json;
  testkit::ComparisonOptions comparison{};
};

testkit::Recipe recipe_of(const GoldenOptions& options) {
  using namespace testkit;
  Recipe recipe = options.recipe;
  recipe.operation = choice_of<Operation>("the operator", options.operation, kOperationNames);
  for (const auto& [flag, applies] : {std::pair{"--count", !recipe.is_product() && !recipe.is_moe()},
                                      {"--shape", recipe.is_product()},
                                      {"--layout-a", recipe.is_fused()},
                                      {"--layout-b", recipe.is_product()},
                                      {"--groups", recipe.operation == Operation::GroupedGemm},
                                      {"--tokens", recipe.is_moe()},
                                      {"--hidden", recipe.is_moe()},
                                      {"--topk", recipe.is_moe()},
                                      {"--experts", recipe.is_moe()},
                                      {"--op", recipe.takes_reduction()},
                                      {"--root", recipe.has_root()}}) {
    if (applies || options.command->count(flag) == 0) continue;
    throw toolchain::UsageError(fmt::format("{} does not apply to {}", flag, options.operation));
  }
  if (recipe.operation == Operation::GroupedGemm && options.command->count("-n") == 0) recipe.ranks = 1;
  if (options.command->count("--experts") == 0) recipe.experts = std::int64_t{4} * recipe.ranks;
  recipe.type = options.type.empty() ? (recipe.is_product() ? Type::F16
                                        : recipe.is_moe()   ? Type::Bf16
                                                            : Type::F32)
                                     : type_named("--dtype", options.type, types::kChipTypes);
  const ops::TileShape shape = tile_of("--shape", options.shape.empty() ? "256x256x256" : options.shape);
  std::tie(recipe.m, recipe.n, recipe.k) = std::tie(shape.m, shape.n, shape.k);
  recipe.layout_a = choice_of<Layout>("--layout-a", options.layout_a, {"row", "col"});
  recipe.layout_b = choice_of<Layout>("--layout-b", options.layout_b, kLayoutNames);
  recipe.reduction = choice_of<Reduction>("--op", options.reduction, kReductionNames);
  recipe.pattern = choice_of<Pattern>("--pattern", options.pattern, kPatternNames);
  recipe.format = options.writes_npy ? Format::Npy : choice_of<Format>("--format", options.format, kFormatNames);
  return recipe;
}

int write_golden_folder(const toolchain::Installation& /*installation*/, const GoldenOptions& options) {
  const testkit::Recipe recipe = recipe_of(options);
  recipe.check();
  if (options.folder.empty()) throw toolchain::UsageError("-o is empty, but must name a folder");
  const std::filesystem::path folder = options.folder;
  check_replaceable(recipe, folder, options.overwrites);
  const std::filesystem::path beside = (std::filesystem::absolute(folder) / "..").lexically_normal();
  if (!exists(folder)) create_directories(beside);
  toolchain::ScratchFolder scratch(exists(folder) ? folder : beside);
  const std::filesystem::path draft = scratch.new_file("golden");
  write_golden(recipe, draft, folder, [](const std::string& text) {
    toolchain::DeferredSignals::throw_if_pending();
    jobs::show_progress(text);
  });
  move_into_place(recipe, draft, folder, options.overwrites);
  jobs::show_progress("");
  fmt::print("wrote {} files to {}\n", recipe.file_names().size(), options.folder);
  return fabric::kClean;
}

testkit::Comparison comparison_of(const CompareOptions& options) {
  testkit::ComparisonOptions chosen = options.comparison;
  chosen.progress = jobs::show_progress;
  if (!options.type.empty()) chosen.type = type_named("--dtype", options.type, types::kAllTypes);
  chosen.run_start = jobs::start_of_swept_run();
  if (!options.shape.empty()) {
    const std::vector<int> extents = numbers_of("--shape", options.shape, "RxC");
    chosen.shape = {extents[0], extents[1]};
  }
  for (const auto& [flag, value] : {std::pair{"--atol", chosen.absolute}, {"--rtol", chosen.relative}}) {
    if (value && !(*value >= 0 && std::isfinite(*value)))
      throw toolchain::UsageError(fmt::format("{} is {}, but must be a number from 0", flag, *value));
  }
  return testkit::compare(options.actual, options.expected, chosen);
}

int compare_arrays(const toolchain::Installation& /*installation*/, const CompareOptions& options) {
  const ReportFile json("--json", options.json, ReportKind::Comparison, {options.actual, options.expected});
  testkit::Comparison result;
  try {
    result = comparison_of(options);
  } catch (const std::exception& error) {
    json.write(testkit::json_of_refusal(error.what()));  // so that no earlier pass stays
    throw;
  }
  jobs::show_progress("");
  fmt::print("{}", result.text);
  json.write(result.json());
  return result.passes ? fabric::kClean : fabric::kProgramFailed;
}

void add_golden_flags(CLI::App& command, GoldenOptions& options) {
  options.command = &command;
  command.add_option("OP", options.operation, listed(testkit::kOperationNames))->required();
  command.add_option("-n,-g,--ranks", options.recipe.ranks, "8, but 1 for grouped_gemm");
  command.add_option("--count", options.recipe.count, "Elements, as the collective counts them; 1024");
  command.add_option("--shape", options.shape, "MxNxK of a product; 256x256x256");
  command.add_option("--groups", options.recipe.groups, "Of grouped_gemm, which share M unevenly; 4");
  command.add_option("--tokens", options.recipe.tokens, "Of MoE, on each rank; 32");
  command.add_option("--hidden", options.recipe.hidden, "256");
  command.add_option("--topk", options.recipe.topk, "2");
  command.add_option("--experts", options.recipe.experts, "On all ranks together; 4 on each");
  command.add_option("-d,--dtype", options.type,
                     listed(names_of(types::kChipTypes)) + "; f32, but f16 for a product and bf16 for MoE");
  command.add_option("--layout-a", options.layout_a, "row, col");
  command.add_option("--layout-b", options.layout_b, listed(testkit::kLayoutNames));
  command.add_option("--op", options.reduction, listed(testkit::kReductionNames));
  command.add_option("--root", options.recipe.root, "Of broadcast and reduce; 0");
  command.add_option("--pattern", options.pattern, listed(testkit::kPatternNames) + "; random");
  command.add_option("--seed", options.recipe.seed, "0")->check(CLI::NonNegativeNumber);
  CLI::Option* format = command.add_option("--format", options.format, listed(testkit::kFormatNames));
  command.add_flag("--npy", options.writes_npy, "The same as --format npy")->excludes(format);
  command.add_option("-o,--out,--output", options.folder, "The folder; golden");
  command.add_flag("--force", options.overwrites, "Replace an earlier golden folder, and remove the outputs in it");
}

}  // namespace

void add_golden_commands(Commands& commands) {
  auto [golden, golden_options] =
      commands.add<GoldenOptions>("golden", "Write an operator's inputs and expected outputs", write_golden_folder);
  add_golden_flags(golden, golden_options);

  auto [command, options] = commands.add<CompareOptions>(
      "compare", "Compare results with expected ones, and diagnose what is wrong", compare_arrays);
  command.add_option("ACTUAL", options.actual, "A .bin or .npy file, or a folder of rankR_output files")->required();
  command.add_option("EXPECTED", options.expected, "A file, or a golden folder")->required();
  command.add_option("-d,--dtype", options.type, listed(names_of(types::kAllTypes)) + "; needed for two raw files");
  command.add_option("--shape", options.shape, "RxC, for a map of the errors");
  command.add_option("--json", options.json, "Also write the result to this file");
  command.add_option("--atol", options.comparison.absolute,
                     "By default a share of the median expected size; 0 for integers");
  command.add_option("--rtol", options.comparison.relative, "1e-4 for f32, 0.01 for f16 and bf16, 0 for integers");
}

}  // namespace tilepod::cli
