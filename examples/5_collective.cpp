// Step 5: the library's AllReduce. Each rank reduces one slice, so a link carries 2/ranks of what it did in step 4.
#include <tilepod/ops/collectives.hpp>

#include "common/row.hpp"

constexpr int64_t kCount = 1 << 18;

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [](ops::Team& team) {
    auto* values = team.allocate<float>(kCount);
    ops::upload(values, std::vector<float>(kCount, 1));

    ops::all_reduce(team, values, values, kCount);
    return verify(team, values, kCount, team.size());
  });
}
