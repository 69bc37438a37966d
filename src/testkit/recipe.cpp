#include "testkit/recipe.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "testkit/uneven.hpp"

namespace tilepod::testkit {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kRecipeSchema = 1;

/// Calls `number(key, field)` or `choice(key, field, names)` with each field that the operation has.
template <typename AnyRecipe, typename Number, typename Choice>
void for_each_field(AnyRecipe& recipe, Number number, Choice choice) {
  choice("operator", recipe.operation, kOperationNames);
  number("ranks", recipe.ranks);
  choice("dtype", recipe.type, names_of(types::kChipTypes));
  if (recipe.operation == Operation::GroupedGemm) number("groups", recipe.groups);
  if (recipe.is_moe()) {
    number("tokens", recipe.tokens);
    number("hidden", recipe.hidden);
    number("topk", recipe.topk);
    number("experts", recipe.experts);
  } else if (recipe.is_product()) {
    number("m", recipe.m);
    number("n", recipe.n);
    number("k", recipe.k);
    choice("layout_a", recipe.layout_a, kLayoutNames);
    choice("layout_b", recipe.layout_b, kLayoutNames);
  } else {
    number("count", recipe.count);
  }
  if (recipe.takes_reduction()) choice("reduction", recipe.reduction, kReductionNames);
  if (recipe.has_root()) number("root", recipe.root);
  choice("pattern", recipe.pattern, kPatternNames);
  number("seed", recipe.seed);
  choice("format", recipe.format, kFormatNames);
}

template <typename... Values>
void require(bool holds, fmt::format_string<Values...> format, Values&&... values) {
  if (!holds) throw std::invalid_argument(fmt::format(format, std::forward<Values>(values)...));
}

template <typename Count>
std::int64_t sum_over(int ranks, const Count& count_of) {
  std::int64_t sum = 0;
  for (int peer = 0; peer < ranks; ++peer) sum += count_of(peer);
  return sum;
}

void check_moe(const Recipe& recipe) {
  const auto require_up_to = [](const char* name, std::int64_t value, std::int64_t most) {
    require(value >= 1 && value <= most, "{} is {}, but must be from 1 to {}", name, value, most);
  };
  require_up_to("tokens", recipe.tokens, 1 << 16);
  require_up_to("hidden", recipe.hidden, 1 << 14);
  require_up_to("experts", recipe.experts, 2048);
  require_up_to("topk", recipe.topk, std::min<std::int64_t>(recipe.experts, 32));
  require_up_to("ranks x tokens x topk", recipe.ranks * recipe.tokens * recipe.topk, 1 << 22);
  require(recipe.experts % recipe.ranks == 0, "{} ranks cannot share {} experts evenly", recipe.ranks, recipe.experts);
  require(recipe.type <= (recipe.operation == Operation::MoeDispatch ? Type::I8 : Type::F32),
          "MoE takes f16, bf16 or f32, and its dispatch also i8, but not {}", name_of(recipe.type));
}

Recipe recipe_in(const Json& file) {
  require(file.at("schema") == kRecipeSchema, "its schema is {}, and this tilepod reads {}", file.at("schema").dump(),
          kRecipeSchema);
  Recipe recipe;
  for_each_field(
      recipe,
      [&]<typename Field>(const char* key, Field& field) {
        const Json& value = file.at(key);
        require(value.is_number_unsigned() && std::in_range<Field>(value.get<std::uint64_t>()),
                "{} is {}, but must be a whole number from 0", key, value.dump());
        field = value;
      },
      [&]<typename Field>(const char* key, Field& field, const std::vector<std::string>& names) {
        const auto found = std::find(names.begin(), names.end(), file.at(key));
        require(found != names.end(), "{} is {}, but must be one of {}", key, file[key].dump(), fmt::join(names, ", "));
        field = static_cast<Field>(found - names.begin());
      });
  recipe.check();
  return recipe;
}

}  // namespace

bool Recipe::is_exact() const {
  const bool adds = takes_reduction() && reduction == Reduction::Sum && ranks > 1;
  return !is_product() && operation != Operation::MoeCombine && (!adds || pattern <= Pattern::Ones);
}

Rows Recipe::rows_of(int rank) const {
  return {rank * (m / ranks) + std::min<std::int64_t>(rank, m % ranks), m / ranks + (rank < m % ranks ? 1 : 0)};
}

Shape Recipe::input_shape(int rank) const {
  if (is_moe()) return {operation == Operation::MoeDispatch ? tokens : rows_received(*this, rank), hidden};
  if (operation == Operation::AllToAllV)
    return {sum_over(ranks, [&](int peer) { return count_sent(*this, rank, peer); })};
  if (is_product()) return {operation == Operation::AllGatherGemm ? rows_of(rank).count : m, k};
  return {operation == Operation::ReduceScatter || operation == Operation::AllToAll ? ranks * count : count};
}

Shape Recipe::b_shape() const {
  const std::int64_t fractal_cols = 32 / facts_of(type).bytes;
  return layout_b == Layout::Nz ? Shape{(n + fractal_cols - 1) / fractal_cols, (k + 15) / 16 * 16, fractal_cols}
                                : Shape{k, n};
}

Shape Recipe::result_shape(int rank) const {
  if (is_moe()) return {operation == Operation::MoeCombine ? tokens : rows_received(*this, rank), hidden};
  if (operation == Operation::AllToAllV)
    return {sum_over(ranks, [&](int peer) { return count_sent(*this, peer, rank); })};
  if (is_product()) return {operation == Operation::GemmReduceScatter ? rows_of(rank).count : m, n};
  return {operation == Operation::AllGather || operation == Operation::AllToAll ? ranks * count : count};
}

std::string Recipe::file_name(int rank, const char* role) const {
  return fmt::format("rank{}_{}.{}", rank, role, kFormatNames[static_cast<int>(format)]);
}

std::vector<std::string> Recipe::file_names() const {
  std::vector<const char*> roles = {"input"};
  if (is_product()) roles.push_back("input_b");
  if (operation == Operation::GroupedGemm) roles.push_back("counts");
  if (operation == Operation::AllToAllV) roles.insert(roles.end(), {"send_counts", "recv_counts"});
  if (is_moe()) roles.insert(roles.end(), {"expert_ids", "weights"});
  if (operation == Operation::MoeDispatch) roles.push_back("golden_counts");
  if (operation == Operation::MoeDispatch && type == Type::I8) roles.push_back("golden_scales");
  std::vector<std::string> names;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const char* role : roles) names.push_back(file_name(rank, role));
    if (has_result(rank)) names.push_back(file_name(rank, "golden"));
  }
  names.emplace_back(kRecipeFile);
  return names;
}

void Recipe::check() const {
  constexpr int kMostRanks = 128;
  constexpr std::int64_t kMostCount = std::int64_t{1} << 36;
  constexpr std::int64_t kMostInMatrix = 1 << 28;
  require(ranks >= 1 && ranks <= kMostRanks, "there are {} ranks, but must be 1 to {}", ranks, kMostRanks);
  require(root >= 0 && root < ranks, "the root is {}, but there are {} ranks", root, ranks);
  if (is_moe()) return check_moe(*this);
  if (!is_product())
    return require(count >= 1 && count <= kMostCount, "the count is {}, but must be from 1 to 2^36", count);
  require(std::min({m, n, k}) >= 1 && std::max({m, n, k}) <= kMostInMatrix &&
              std::max({m * n, m * k, k * n}) <= kMostInMatrix,
          "the shape is {}x{}x{}, but M, N and K start at 1, and no matrix may have over 2^28 elements", m, n, k);
  require(type <= Type::I8, "a GEMM takes f16, bf16, f32 or i8, not {}", name_of(type));
  require(layout_a != Layout::Nz, "only B can have the layout nz");
  require(layout_a == Layout::Row || operation < Operation::AllGatherGemm, "{} takes a row-major A",
          kOperationNames[static_cast<int>(operation)]);
  require(operation != Operation::GroupedGemm || (groups >= 1 && groups <= 4096),
          "there are {} groups, but must be 1 to 4096", groups);
}

std::string Recipe::json() const {
  Json file = {{"schema", kRecipeSchema}};
  for_each_field(
      *this, [&](const char* key, auto field) { file[key] = field; },
      [&](const char* key, auto field, const std::vector<std::string>& names) {
        file[key] = names[static_cast<int>(field)];
      });
  file["golden_dtype"] = name_of(result_type());
  return file.dump(2) + "\n";
}

Recipe Recipe::read(const std::filesystem::path& file) {
  constexpr std::uintmax_t kMostBytes = 1 << 16;
  constexpr int kMostDepth = 16;  // copying a value recurses
  try {
    require(file_size(file) <= kMostBytes, "it has over {} bytes", kMostBytes);
    const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
      require(depth <= kMostDepth, "its values are nested over {} deep", int{kMostDepth});
      return true;
    };
    return recipe_in(Json::parse(std::ifstream(file), limit_depth));
  } catch (const std::exception& error) {
    throw std::invalid_argument(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace tilepod::testkit
