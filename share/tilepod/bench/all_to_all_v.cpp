// The benchmark of the uneven all-to-all. A size is what a rank sends on average.
#include "tilepod/ops/all_to_all_v.hpp"

#include <numeric>

#include "runner.hpp"

namespace tilepod::bench {
namespace {

class UnevenExchanges {
 public:
  UnevenExchanges(const Request& request, ops::Team& team) : request_(request), team_(team) {
    const int64_t room = ops::round_up(2 * largest_size(request) + 1, 512) / sizeof(Element);
    plain_ = ops::DeviceArray<Element>(request.is_in_window ? room : 2 * room);
    dst_ = plain_.data();
    src_ = request.is_in_window ? team.allocate<Element>(room) : dst_ + room;
  }

  Row row_of(int64_t size) const {
    const int ranks = team_.size();
    const int64_t mean = size / int64_t{sizeof(Element)} / ranks;
    const auto count_of = [&](int sender, int receiver) { return mean * uneven_weight(sender, receiver) / 2; };
    ops::Shares sent;
    ops::Shares received;
    int64_t in_all = 0;
    for (int peer = 0; peer < ranks; ++peer) {
      sent.counts.push_back(count_of(team_.rank(), peer));
      received.counts.push_back(count_of(peer, team_.rank()));
      for (int receiver = 0; receiver < ranks; ++receiver) in_all += count_of(peer, receiver);
    }
    const auto sum = [](const ops::Shares& shares) {
      return std::accumulate(shares.counts.begin(), shares.counts.end(), int64_t{0});
    };
    const auto prepare = [&] {
      spoil(dst_, sum(received));
      ops::upload(src_, repeating<Element>(sum(sent), [&](int64_t at) { return pattern(team_.rank(), at); }));
    };
    const auto check = [&] {
      int64_t wrong = 0;
      const Element* share = dst_;
      for (int sender = 0; sender < ranks; share += received.counts[sender++]) {
        int64_t first = 0;
        for (int earlier = 0; earlier < team_.rank(); ++earlier) first += count_of(sender, earlier);
        const auto expected = [&](int64_t at) { return pattern(sender, first + at); };
        wrong += count_wrong(share, repeating<Element>(received.counts[sender], expected));
      }
      return wrong;
    };
    const auto launch = [&] { ops::all_to_all_v(team_, src_, sent, dst_, received, request_.blocks); };
    const int64_t count = in_all / ranks;
    const int64_t bytes = count * int64_t{sizeof(Element)};
    return {bytes, count, measure(request_, team_, {bytes, (ranks - 1.0) / ranks, prepare, launch, check}), {}, 0};
  }

 private:
  const Request& request_;
  const ops::Team& team_;
  ops::DeviceArray<Element> plain_;
  Element* src_;
  Element* dst_;
};

}  // namespace
}  // namespace tilepod::bench

int main(int argc, char** argv) { return tilepod::bench::run<tilepod::bench::UnevenExchanges>(argc, argv); }
