// The benchmark of MoE dispatch and combine. Each token draws its experts evenly, and the experts change nothing.
#include "tilepod/ops/moe.hpp"

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <utility>

#include "runner.hpp"

namespace tilepod::bench {
namespace {

constexpr bool kQuantises = sizeof(Element) == 1;
using Token = std::conditional_t<kQuantises, bfloat16_t, Element>;

std::vector<int32_t> draw_experts(const ops::MoeProblem& problem, int rank) {
  std::mt19937 random(rank);
  std::vector<int32_t> all(problem.experts);
  std::iota(all.begin(), all.end(), 0);
  std::vector<int32_t> chosen(problem.tokens * problem.topk);
  for (int64_t choice = 0; choice < problem.tokens * problem.topk; ++choice) {
    const int64_t slot = choice % problem.topk;
    std::swap(all[slot], all[slot + random() % (problem.experts - slot)]);
    chosen[choice] = all[slot];
  }
  return chosen;
}

/// Halves and ones, so that every sum is exact.
float weight_of(int64_t choice) { return pattern(-1, choice) > 0 ? 1 : 0.5F; }

class MoeExchanges {
 public:
  MoeExchanges(const Request& request, ops::Team& team)
      : request_(request), team_(team), problem_(request.moe), origins_(problem_.experts / team.size()) {
    for (int sender = 0; sender < team.size(); ++sender) note_routes(sender);
    problem_.capacity = 1;
    for (const std::vector<int64_t>& tokens : origins_) problem_.capacity += static_cast<int64_t>(tokens.size());
  }

  Row row_of(int64_t /*size*/) {
    const int64_t hidden = problem_.hidden;
    const int64_t choices = problem_.tokens * problem_.topk;
    ops::MoeExchange<Token> moe(team_, problem_, {request_.form, request_.blocks});
    std::vector<float> weights(choices);
    for (int64_t choice = 0; choice < choices; ++choice) weights[choice] = weight_of(choice);
    const ops::DeviceArray device_weights(weights);
    const ops::DeviceArray ids(draw_experts(problem_, team_.rank()));
    const ops::DeviceArray<Token> x(problem_.tokens * hidden);
    for (int64_t token = 0; token < problem_.tokens; ++token)
      ops::upload(x.data() + token * hidden, values_of<Token>(team_.rank() * problem_.tokens + token, 1));
    rows_ = ops::DeviceArray<Element>(problem_.capacity * hidden);
    scales_ = ops::DeviceArray<float>(problem_.capacity);
    counts_ = ops::DeviceArray<int32_t>(origins_.size());
    y_ = ops::DeviceArray<Token>(x.size());

    const ops::MoeRouting routing{ids.data(), device_weights.data(), problem_.tokens};
    const auto dispatch = [&](auto* rows) {
      if constexpr (sizeof *rows == 1) {
        moe.dispatch(routing, x.data(), rows, scales_.data(), counts_.data());
      } else {
        moe.dispatch(routing, x.data(), rows, counts_.data());
      }
    };
    const int64_t bytes = choices * hidden * int64_t{sizeof(Element)};
    TestRun trial{bytes, static_cast<double>(crossings_) / static_cast<double>(choices * team_.size()),
                  [&] { spoil(rows_.data(), request_.checks ? problem_.capacity * hidden : 0); },
                  [&] { dispatch(rows_.data()); }, [&] { return wrong_in_rows(); }};
    if (request_.subject == Subject::MoeCombine) {
      trial.prepare = [&] { dispatch(rows_.data()), spoil(y_.data(), problem_.tokens * hidden); };
      trial.launch = [&] { moe.combine(reinterpret_cast<Token*>(rows_.data()), y_.data()); };
      trial.count_wrong = [&] { return wrong_in_tokens(); };
    }
    return {bytes, choices * hidden, measure(request_, team_, trial), {}, 0};
  }

 private:
  void note_routes(int sender) {
    const std::vector<int32_t> experts = draw_experts(problem_, sender);
    const auto own_experts = static_cast<int64_t>(origins_.size());
    std::vector<int64_t> last_token(team_.size(), -1);
    for (int64_t choice = 0; choice < problem_.tokens * problem_.topk; ++choice) {
      const int64_t token = choice / problem_.topk;
      const int64_t receiver = experts[choice] / own_experts;
      if (receiver == team_.rank()) origins_[experts[choice] % own_experts].push_back(sender * problem_.tokens + token);
      if (std::exchange(last_token[receiver], token) != token && receiver != sender) ++crossings_;
    }
  }

  /// A token is numbered among those of all ranks. Its first element is its largest.
  template <typename T>
  std::vector<T> values_of(int64_t token, float factor) const {
    T levels[7];
    for (int level = 0; level < 7; ++level) {
      const float value = static_cast<float>(level - 3) * factor;
      levels[level] = static_cast<T>(sizeof(T) == 1 ? std::nearbyint(value) : value);
    }
    std::vector<T> values(problem_.hidden, levels[6]);
    for (int64_t at = 1; at < problem_.hidden; ++at)
      values[at] = at <= kPeriod ? levels[pattern(token, at) + 3] : values[at - kPeriod];
    return values;
  }

  template <typename T>
  static int64_t wrong_in(const T* device, const std::vector<T>& expected) {
    const bool is_same =
        std::memcmp(ops::download(device, expected.size()).data(), expected.data(), expected.size() * sizeof(T)) == 0;
    return is_same ? 0 : count_wrong(device, expected);
  }

  int64_t wrong_in_rows() const {
    int64_t wrong = 0;
    int64_t row = 0;
    std::vector<int32_t> counts;
    counts.reserve(origins_.size());
    for (const std::vector<int64_t>& tokens : origins_) {
      counts.push_back(static_cast<int32_t>(tokens.size()));
      for (const int64_t token : tokens) {
        wrong +=
            wrong_in(rows_.data() + row++ * problem_.hidden, values_of<Element>(token, kQuantises ? 127.F / 3 : 1));
      }
    }
    if (kQuantises) wrong += count_wrong(scales_.data(), std::vector<float>(row, 3.F / 127));
    return wrong + count_wrong(counts_.data(), counts);
  }

  int64_t wrong_in_tokens() const {
    int64_t wrong = 0;
    for (int64_t token = 0; token < problem_.tokens; ++token) {
      float weight = 0;
      for (int64_t slot = 0; slot < problem_.topk; ++slot) weight += weight_of(token * problem_.topk + slot);
      wrong += wrong_in(y_.data() + token * problem_.hidden,
                        values_of<Token>(team_.rank() * problem_.tokens + token, weight));
    }
    return wrong;
  }

  const Request& request_;
  ops::Team& team_;
  ops::MoeProblem problem_;
  std::vector<std::vector<int64_t>> origins_;  // for each own expert, the tokens that it gets
  int64_t crossings_ = 0;                      // of a link by a token, in the whole job
  ops::DeviceArray<Element> rows_;
  ops::DeviceArray<float> scales_;
  ops::DeviceArray<int32_t> counts_;
  ops::DeviceArray<Token> y_;
};

}  // namespace
}  // namespace tilepod::bench

int main(int argc, char** argv) { return tilepod::bench::run<tilepod::bench::MoeExchanges>(argc, argv); }
