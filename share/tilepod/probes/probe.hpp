// The programs of this folder run the kernels that published timings describe. tilepod starts them, with whole numbers
// for arguments.
#pragma once

#include <cstdio>
#include <pto/pto-inst.hpp>

#include "tilepod/ops/device.hpp"

namespace ops = tilepod::ops;

using Numbers = std::vector<int64_t>;

/// A whole main, on device 0.
template <typename Body>
int run_probe(int argc, char** argv, Body body) noexcept {
  try {
    Numbers numbers;
    for (int index = 1; index < argc; ++index) numbers.push_back(std::stoll(argv[index]));
    ops::check(aclrtSetDevice(0), "aclrtSetDevice");
    const ops::Stream stream;
    body(numbers, stream);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
