#include "testkit/comparison.hpp"

#include <fmt/format.h>

#include <map>
#include <regex>
#include <set>
#include <utility>

#include "testkit/shares.hpp"

namespace tilepod::testkit {
namespace {

namespace fs = std::filesystem;

std::string place_of(const Mismatches& found, std::int64_t index) {
  return found.rows > 1 ? fmt::format("[{}, {}]", index / found.cols, index % found.cols) : fmt::format("[{}]", index);
}

std::string text_of(const Mismatches& found, const Mismatch& wrong) {
  const auto number = [&found](double value) {
    return facts_of(found.type).is_integer() || found.type == Type::F64 ? fmt::format("{}", value)
                                                                        : fmt::format("{}", static_cast<float>(value));
  };
  return fmt::format("{} is {}, not {}", place_of(found, wrong.index), number(wrong.actual), number(wrong.expected));
}

std::string map_of(const Mismatches& found) {
  const auto start = [](std::int64_t cell, std::int64_t whole, std::int64_t cells) {
    return (cell * whole + cells - 1) / cells;
  };
  const auto length = [&](std::int64_t cell, std::int64_t whole, std::int64_t cells) {
    return start(cell + 1, whole, cells) - start(cell, whole, cells);
  };
  std::string text = fmt::format("  map of {}x{}: # mostly wrong, + partly, . right\n", found.rows, found.cols);
  for (std::int64_t row = 0; row < found.map_rows; ++row) {
    text += fmt::format("  {:>8}  ", start(row, found.rows, found.map_rows));
    for (std::int64_t col = 0; col < found.map_cols; ++col) {
      const std::int64_t wrong = found.map[row * found.map_cols + col];
      const std::int64_t all = length(row, found.rows, found.map_rows) * length(col, found.cols, found.map_cols);
      text += wrong == 0 ? '.' : 2 * wrong > all ? '#' : '+';
    }
    text += '\n';
  }
  return text;
}

/// Two arrays that are known to be comparable.
class Pair {
 public:
  Pair(const fs::path& actual, const fs::path& expected, const ComparisonOptions& options)
      : actual_(actual), expected_(expected), options_(options), shape_(options.shape) {
    settle_types();
    check_sizes();
    check_is_result();
    const bool is_settled = options.is_exact || (options.absolute && options.relative);
    const Tolerance usual = is_settled ? Tolerance{} : default_tolerance(actual_.type(), expected_, options.progress);
    tolerance_ = {options.absolute.value_or(usual.absolute), options.relative.value_or(usual.relative)};
  }

  Mismatches run() {
    return find_mismatches(actual_, expected_, shape_.empty() ? 1 : shape_[0], tolerance_, options_.progress);
  }

  std::string headline(const Mismatches& found) const {
    const std::string limits =
        fmt::format("{}, atol {:g}, rtol {:g}", name_of(found.type), tolerance_.absolute, tolerance_.relative);
    if (found.count == 0) return fmt::format("all {} elements match ({})\n", expected_.count(), limits);
    return fmt::format("{} of {} elements are wrong ({})\n", found.count, expected_.count(), limits);
  }

  std::string details(const Mismatches& found) const {
    std::string text = fmt::format("  worst  {}\n", text_of(found, found.worst));
    for (const Mismatch& wrong : found.first)
      text += fmt::format("  {:<7}{}\n", &wrong == found.first.data() ? "first" : "", text_of(found, wrong));
    return shape_.empty() ? text : text + map_of(found);
  }

  report::Json json(const Mismatches& found, const std::vector<Diagnosis>& diagnoses) const {
    // JSON has no numbers for NaN and Inf.
    const auto number = [](double value) {
      return std::isfinite(value) ? report::Json(value) : report::Json(fmt::format("{}", value));
    };
    const auto element = [&](const Mismatch& wrong) -> report::Json {
      return {{"index", wrong.index}, {"actual", number(wrong.actual)}, {"expected", number(wrong.expected)}};
    };
    report::Json pair = {{"actual", actual_.path().string()},
                         {"expected", expected_.path().string()},
                         {"dtype", name_of(found.type)},
                         {"elements", expected_.count()},
                         {"wrong", found.count},
                         {"atol", tolerance_.absolute},
                         {"rtol", tolerance_.relative},
                         {"worst", found.count > 0 ? element(found.worst) : nullptr},
                         {"first", report::Json::array()},
                         {"diagnoses", report::Json::array()}};
    for (const Mismatch& wrong : found.first) pair["first"].push_back(element(wrong));
    for (const Diagnosis& one : diagnoses) pair["diagnoses"].push_back({{"name", one.name}, {"message", one.message}});
    return pair;
  }

 private:
  void settle_types() {
    ArrayFile& typed = expected_.header() ? expected_ : actual_;
    typed.settle_type(options_.type);
    (expected_.header() ? actual_ : expected_).settle_type(options_.type.value_or(typed.type()));
    if (options_.type && actual_.type() != options_.type && expected_.type() != options_.type) {
      throw std::invalid_argument(fmt::format("--dtype is {}, but {} holds {}", name_of(*options_.type),
                                              actual_.path().string(), name_of(actual_.type())));
    }
  }

  void check_sizes() {
    if (actual_.count() != expected_.count()) {
      const auto length = [](const ArrayFile& file) {
        return fmt::format("{} has {} elements of {} in {} bytes", file.path().string(), file.count(),
                           name_of(file.type()), file.count() * facts_of(file.type()).bytes);
      };
      throw std::invalid_argument(fmt::format("the lengths differ: {}, and {}", length(actual_), length(expected_)));
    }
    const auto axes = [](const ArrayFile& file) {
      Shape shape = file.header() ? file.header()->shape : Shape{};
      std::erase(shape, 1);
      return shape;
    };
    if (axes(actual_).size() > 1 && axes(expected_).size() > 1 && axes(actual_) != axes(expected_)) {
      throw std::invalid_argument(fmt::format("the shapes differ: {} is {}, and {} is {}", actual_.path().string(),
                                              fmt::join(actual_.header()->shape, "x"), expected_.path().string(),
                                              fmt::join(expected_.header()->shape, "x")));
    }
    if (!shape_.empty() && elements_in(shape_) != expected_.count()) {
      throw std::invalid_argument(fmt::format("the shape {} has {} elements, but {} has {}", fmt::join(shape_, "x"),
                                              elements_in(shape_), expected_.path().string(), expected_.count()));
    }
    const Shape own = axes(axes(actual_).size() > 1 ? actual_ : expected_);
    if (shape_.empty() && own.size() > 1 && own.back() > 0) shape_ = {expected_.count() / own.back(), own.back()};
  }

  /// Each of these would pass whatever the program has done.
  void check_is_result() const {
    const std::string actual = actual_.path();
    const std::string expected = expected_.path();
    if (equivalent(actual_.path(), expected_.path()))
      throw std::invalid_argument(fmt::format("{} and {} are the same file", actual, expected));
    if (actual_.count() == 0 && !options_.may_be_empty)
      throw std::invalid_argument(fmt::format("{} and {} have no elements", actual, expected));
    if (options_.run_start && last_write_time(actual_.path()) < *options_.run_start)
      throw std::invalid_argument(actual + " is left from an earlier run; this run has not written it");
  }

  ArrayFile actual_;
  ArrayFile expected_;
  const ComparisonOptions& options_;
  Shape shape_;
  Tolerance tolerance_;
};

std::string text_of(const std::vector<Diagnosis>& diagnoses) {
  std::string text;
  for (const Diagnosis& one : diagnoses) text += fmt::format("  diagnosis: {} [{}]\n", one.message, one.name);
  return text;
}

std::map<int, fs::path> expected_files(const fs::path& folder, const std::optional<Recipe>& recipe) {
  std::map<int, fs::path> files;
  for (int rank = 0; recipe && rank < recipe->ranks; ++rank) {
    if (recipe->has_result(rank)) files[rank] = folder / recipe->file_name(rank, "golden");
  }
  if (recipe) return files;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    const std::string name = file.filename();
    if (std::smatch parts; std::regex_match(name, parts, std::regex(R"(rank(\d{1,4})_golden\.(bin|npy))")))
      files[std::stoi(parts[1])] = file;
  }
  if (files.empty())
    throw std::invalid_argument(folder.string() + " has no rank0_golden.bin or .npy, so it is no golden folder");
  return files;
}

fs::path actual_file(const fs::path& folder, int rank) {
  std::vector<fs::path> found;
  for (const char* name : {"output.bin", "output.npy", "actual.bin", "actual.npy"}) {
    if (fs::path file = folder / fmt::format("rank{}_{}", rank, name); exists(file)) found.push_back(std::move(file));
  }
  if (found.empty())
    throw std::invalid_argument(fmt::format("{} has no rank{}_output.bin or .npy", folder.string(), rank));
  // The others are those of earlier runs.
  return std::ranges::max(found, {}, [](const fs::path& file) { return last_write_time(file); });
}

/// Other tools write a config.json too, which is not ours to read.
std::optional<Recipe> recipe_of(const fs::path& folder, const ComparisonOptions& options) {
  if (!exists(folder / kRecipeFile)) return {};
  try {
    return Recipe::read(folder / kRecipeFile);
  } catch (const std::invalid_argument&) {
    if (options.type) return {};
    throw;
  }
}

Comparison compare_folders(const fs::path& actual, const fs::path& expected, const ComparisonOptions& given) {
  const std::optional<Recipe> recipe = recipe_of(expected, given);
  if (recipe && given.type.value_or(recipe->result_type()) != recipe->result_type()) {
    throw std::invalid_argument(fmt::format("--dtype is {}, but {} holds {}", name_of(*given.type), expected.string(),
                                            name_of(recipe->result_type())));
  }
  Comparison result;
  std::string last_diagnosis;
  for (const auto& [rank, file] : expected_files(expected, recipe)) {
    ComparisonOptions options = given;
    if (recipe) {
      options.type = recipe->result_type();
      options.is_exact = recipe->is_exact();
      options.may_be_empty = elements_in(recipe->result_shape(rank)) == 0;
    }
    if (recipe && (recipe->is_product() || recipe->is_moe()) && given.shape.empty())
      options.shape = recipe->result_shape(rank);
    Pair pair(actual_file(actual, rank), file, options);
    const Mismatches found = pair.run();
    result.text += fmt::format("rank {}: {}", rank, pair.headline(found));
    const std::vector<Diagnosis> diagnoses =
        found.count == 0 ? std::vector<Diagnosis>{}
                         : diagnose(found, recipe ? diagnose_shares(*recipe, expected, rank, found) : std::nullopt);
    result.arrays.emplace_back(pair.json(found, diagnoses))["rank"] = rank;
    if (found.count == 0) continue;
    result.passes = false;
    const std::string diagnosis = text_of(diagnoses);
    // Ranks mostly go wrong alike.
    if (std::exchange(last_diagnosis, diagnosis) != diagnosis) result.text += pair.details(found) + diagnosis;
  }
  if (recipe && recipe->operation == Operation::MoeDispatch)
    result.text += "note: these are the rows; compare counts and scales with their golden files one by one\n";
  return result;
}

/// Whether `file` is the expected result in a golden folder, of an operator that never rounds.
bool is_exact_golden(const fs::path& file) try {
  const fs::path folder = file.parent_path();
  const Recipe recipe = Recipe::read(folder / kRecipeFile);
  return recipe.is_exact() &&
         std::ranges::any_of(expected_files(folder, recipe), [&](const auto& one) { return one.second == file; });
} catch (const std::invalid_argument&) {
  return false;
}

}  // namespace

Comparison compare(const fs::path& actual, const fs::path& expected, const ComparisonOptions& options) {
  for (const fs::path& path : {actual, expected}) {
    if (!exists(path)) throw std::invalid_argument(path.string() + ": there is no such file or folder");
  }
  if (is_directory(actual) != is_directory(expected)) {
    throw std::invalid_argument(
        fmt::format("of {} and {}, one is a folder and the other a file", actual.string(), expected.string()));
  }
  if (is_directory(actual)) return compare_folders(actual, expected, options);
  ComparisonOptions for_files = options;
  for_files.is_exact = is_exact_golden(expected);
  Pair pair(actual, expected, for_files);
  const Mismatches found = pair.run();
  const std::vector<Diagnosis> diagnoses = found.count == 0 ? std::vector<Diagnosis>{} : diagnose(found);
  Comparison result{found.count == 0, pair.headline(found)};
  result.arrays.push_back(pair.json(found, diagnoses));
  if (!result.passes) result.text += pair.details(found) + text_of(diagnoses);
  return result;
}

std::string Comparison::json() const {
  return report::text_of_json(
      {{"schema", 1}, {"status", passes ? "passed" : "failed"}, {"message", text}, {"arrays", arrays}});
}

std::string json_of_refusal(const std::string& cause) {
  return report::text_of_json(
      {{"schema", 1}, {"status", "not-compared"}, {"message", cause}, {"arrays", report::Json::array()}});
}

}  // namespace tilepod::testkit
