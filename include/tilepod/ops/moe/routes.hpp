// What a dispatch leaves for the ranks and for its combine: lists of routes, and their counts.
#pragma once

#include "tilepod/ops/agreement.hpp"
#include "tilepod/ops/moe/plan.hpp"
#include "tilepod/ops/parts/reducer.hpp"

namespace tilepod::ops::internal {

/// One choice of an expert by a token. A list holds them in the order of the tokens.
struct Route {
  int64_t bits;

  AICORE static Route of(int64_t token, int64_t own_expert, uint32_t weight_bits) {
    return {static_cast<int64_t>(uint64_t{weight_bits} << 32) | token << 16 | own_expert};
  }
  /// Within its part.
  AICORE int64_t token() const { return bits >> 16 & 0xffff; }
  AICORE int64_t own_expert() const { return bits & 0xffff; }
  AICORE float weight() const { return __builtin_bit_cast(float, static_cast<uint32_t>(bits >> 32)); }
};

struct RouteList {
  __gm__ int64_t* words;
  __gm__ int32_t* rows;  // of each route, among those that the receiver gets

  AICORE static int64_t head(int64_t first_token, int64_t routes) { return first_token << 32 | routes; }
  AICORE int64_t first_token() const { return words[0] >> 32; }

  /// Calls `add(route, its number)` for each route of a token, and then `finish(the token)`.
  template <typename Add, typename Finish>
  AICORE void for_each_token(const Add& add, const Finish& finish) const {
    const int64_t routes = words[0] & 0xffffffff;
    int64_t token = 0;
    for (int64_t number = 0; number < routes; ++number) {
      const Route route{words[1 + number]};
      if (number > 0 && route.token() != token) finish(token);
      token = route.token();
      add(route, number);
    }
    if (routes > 0) finish(token);
  }
};

/// The state of an exchange, which both of its kernels get.
struct MoeLaunch {
  static constexpr int kWordsOfRanks = kMaxRanks / 64;

  Links links;
  Call call;
  MoePlan plan;
  int64_t tokens;
  bool meets_first;  // peers may still read what this kernel overwrites

  // In the window.
  uint64_t staged;  // this rank's tokens, as they travel
  uint64_t lists;   // that this rank has got, by part and then by sender
  uint64_t counts;  // of each such list, the routes to each own expert
  uint64_t outbox;  // for each slot and rank, the weighted sums of a part's tokens
  uint64_t signals;
  // On the device.
  uint64_t rows;
  uint64_t receivers;  // for each own token, a bit for each rank that has got it

  AICORE Range part(int64_t number) const { return split_evenly(tokens, plan.parts, number); }
  AICORE RouteList list(int64_t part, int sender) const {
    const int64_t first = (part * plan.ranks + sender) * plan.list_pitch();
    return {reinterpret_cast<__gm__ int64_t*>(lists) + first, reinterpret_cast<__gm__ int32_t*>(rows) + first};
  }
  /// Parts share no cache line.
  OPS_HOST_AND_DEVICE int64_t receivers_pitch() const { return round_up(plan.part_tokens() * kWordsOfRanks, 8); }
  AICORE __gm__ uint64_t* receivers_of(int64_t part, int64_t token) const {
    return reinterpret_cast<__gm__ uint64_t*>(receivers) + part * receivers_pitch() + token * kWordsOfRanks;
  }
};

}  // namespace tilepod::ops::internal
