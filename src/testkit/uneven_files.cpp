#include "testkit/uneven_files.hpp"

#include <algorithm>
#include <cmath>

#include "events/mix.hpp"
#include "testkit/inputs.hpp"
#include "testkit/reference.hpp"
#include "testkit/uneven.hpp"

namespace tilepod::testkit {
namespace {

/// Who gets which token, and where each choice ends up.
struct Routes {
  explicit Routes(const Recipe& recipe)
      : origins(recipe.ranks),
        counts(recipe.ranks),
        experts(recipe.ranks),
        rows(recipe.ranks, std::vector<std::int64_t>(recipe.tokens * recipe.topk)) {
    const std::vector<std::vector<Choice>> choices = choices_by_expert(recipe);
    for (std::int64_t expert = 0; expert < recipe.experts; ++expert) {
      const std::int64_t rank = expert / (recipe.experts / recipe.ranks);
      counts[rank].push_back(std::ssize(choices[expert]));
      for (const Choice& choice : choices[expert]) {
        rows[choice.sender][choice.number] = std::ssize(origins[rank]);
        origins[rank].push_back(choice);
      }
    }
    for (int rank = 0; rank < recipe.ranks; ++rank) experts[rank] = experts_chosen(recipe, rank);
  }

  // Each by rank.
  std::vector<std::vector<Choice>> origins;  // of its rows
  std::vector<std::vector<std::int64_t>> counts;
  std::vector<std::vector<int>> experts;  // of its choices
  std::vector<std::vector<std::int64_t>> rows;
};

class UnevenPlanner {
 public:
  UnevenPlanner(const Recipe& recipe, const Progress& progress) : recipe_(recipe), progress_(progress) {}

  std::vector<PlannedFile> run() {
    const auto routes = recipe_.is_moe() ? std::make_shared<const Routes>(recipe_) : nullptr;
    for (rank_ = 0; rank_ < recipe_.ranks; ++rank_) {
      if (recipe_.operation == Operation::GroupedGemm) {
        plan_groups();
        continue;
      }
      const auto input = [&recipe = recipe_, rank = rank_](std::int64_t index) {
        return input_of(recipe, rank, index);
      };
      add("input", recipe_.input_type(), recipe_.input_shape(rank_), input);
      routes ? plan_moe(routes) : plan_exchange();
    }
    return std::move(files_);
  }

 private:
  PlannedFile& add(const char* role, Type type, const Shape& shape, std::function<double(std::int64_t)> element) {
    files_.push_back({recipe_.file_name(rank_, role), type, shape, false, std::move(element)});
    return files_.back();
  }

  template <typename Integer>
  void add_integers(const char* role, Type type, const Shape& shape, const std::vector<Integer>& values) {
    add(role, type, shape, [values](std::int64_t index) { return static_cast<double>(values[index]); });
  }

  PlannedFile& add_result(std::function<double(std::int64_t)> element) {
    return add("golden", recipe_.result_type(), recipe_.result_shape(rank_), std::move(element));
  }

  void plan_exchange() {
    std::vector<std::int64_t> sent(recipe_.ranks);
    std::vector<std::int64_t> received(recipe_.ranks);
    std::vector<std::int64_t> ends(recipe_.ranks);
    std::vector<std::int64_t> ends_at_senders(recipe_.ranks);
    for (int peer = 0; peer < recipe_.ranks; ++peer) {
      sent[peer] = count_sent(recipe_, rank_, peer);
      received[peer] = count_sent(recipe_, peer, rank_);
      ends[peer] = (peer > 0 ? ends[peer - 1] : 0) + received[peer];
      for (int receiver = 0; receiver <= rank_; ++receiver)
        ends_at_senders[peer] += count_sent(recipe_, peer, receiver);
    }
    add_integers("send_counts", Type::I64, {recipe_.ranks}, sent);
    add_integers("recv_counts", Type::I64, {recipe_.ranks}, received);
    add_result([&recipe = recipe_, ends, ends_at_senders](std::int64_t index) {
      const auto sender = static_cast<int>(std::ranges::upper_bound(ends, index) - ends.begin());
      return input_of(recipe, sender, ends_at_senders[sender] - (ends[sender] - index));
    });
  }

  /// Each group is a product with a seed of its own.
  void plan_groups() {
    const std::vector<Rows> groups = rows_of_groups(recipe_, rank_);
    std::vector<Recipe> products(groups.size(), recipe_);
    std::vector<std::int64_t> counts(groups.size());
    std::vector<std::int64_t> ends(groups.size());
    for (std::size_t group = 0; group < groups.size(); ++group) {
      products[group].m = counts[group] = groups[group].count;
      products[group].seed = events::key_of(recipe_.seed, rank_, group);
      ends[group] = groups[group].first + groups[group].count;
    }
    add("input", recipe_.type, recipe_.input_shape(rank_), [=, k = recipe_.k](std::int64_t index) {
      const auto group = std::ranges::upper_bound(ends, index / k) - ends.begin();
      return a_of(products[group], 0, index / k - groups[group].first, index % k);
    });
    const Shape one = recipe_.b_shape();
    Shape all = recipe_.layout_b == Layout::Column ? Shape{recipe_.n, recipe_.k} : one;
    all.insert(all.begin(), recipe_.groups);
    add("input_b", recipe_.type, all, [=, each = elements_in(one)](std::int64_t index) {
      return stored_b(products[index / each], 0, one, index % each);
    });
    add_integers("counts", Type::I32, {recipe_.groups}, counts);
    add_result([result = result_](std::int64_t index) { return (*result)[index]; }).prepare =
        [result = result_, products, &progress = progress_] {
          result->clear();
          for (const Recipe& product : products) {
            std::vector<double> sums(product.m * product.n);
            add_product(product, 0, sums, progress);
            result->insert(result->end(), sums.begin(), sums.end());
          }
        };
  }

  void plan_moe(const std::shared_ptr<const Routes>& routes) {
    const Shape choices{recipe_.tokens, recipe_.topk};
    add_integers("expert_ids", Type::I32, choices, routes->experts[rank_]);
    add("weights", Type::F32, choices,
        [&recipe = recipe_, rank = rank_](std::int64_t choice) { return weight_of(recipe, rank, choice); });
    if (recipe_.operation == Operation::MoeDispatch) return plan_dispatch(routes);
    add_result([&recipe = recipe_, rank = rank_, routes](std::int64_t index) {
      double sum = 0;
      for (std::int64_t slot = 0; slot < recipe.topk; ++slot) {
        const std::int64_t choice = index / recipe.hidden * recipe.topk + slot;
        const auto holder = static_cast<int>(routes->experts[rank][choice] / (recipe.experts / recipe.ranks));
        sum += weight_of(recipe, rank, choice) *
               input_of(recipe, holder, routes->rows[rank][choice] * recipe.hidden + index % recipe.hidden);
      }
      return sum;
    });
  }

  void plan_dispatch(const std::shared_ptr<const Routes>& routes) {
    const auto token = [&recipe = recipe_, rank = rank_, routes](std::int64_t row, std::int64_t col) {
      const Choice origin = routes->origins[rank][row];
      return static_cast<float>(input_of(recipe, origin.sender, origin.number / recipe.topk * recipe.hidden + col));
    };
    const std::int64_t hidden = recipe_.hidden;
    add_integers("golden_counts", Type::I32, {recipe_.experts / recipe_.ranks}, routes->counts[rank_]);
    if (recipe_.type != Type::I8)
      return void(add_result([=](std::int64_t index) { return token(index / hidden, index % hidden); }));
    // The manual defines the quantisation in float.
    const auto rows = std::ssize(routes->origins[rank_]);
    add("golden_scales", Type::F32, {rows}, [largest = result_](std::int64_t row) {
      return static_cast<float>((*largest)[row]) / 127;
    }).prepare = [=, largest = result_] {
      largest->assign(rows, 0);
      for (std::int64_t at = 0; at < rows * hidden; ++at)
        (*largest)[at / hidden] = std::max<double>((*largest)[at / hidden], std::abs(token(at / hidden, at % hidden)));
    };
    add_result([=, largest = result_](std::int64_t index) {
      const auto most = static_cast<float>((*largest)[index / hidden]);
      return most < 0x1p-120F ? 0 : std::nearbyint(token(index / hidden, index % hidden) * (127 / most));
    });
  }

  const Recipe& recipe_;
  const Progress& progress_;
  int rank_ = 0;
  std::vector<PlannedFile> files_;
  /// What the files of one rank prepare, as they are written in turn.
  std::shared_ptr<std::vector<double>> result_ = std::make_shared<std::vector<double>>();
};

}  // namespace

std::vector<PlannedFile> uneven_files(const Recipe& recipe, const Progress& progress) {
  return UnevenPlanner(recipe, progress).run();
}

}  // namespace tilepod::testkit
