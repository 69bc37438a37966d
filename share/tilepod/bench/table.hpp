// The rows of a benchmark, printed as nccl-tests prints them and kept for `tilepod bench`.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <string>

#include "protocol.hpp"

namespace tilepod::bench {

class Table {
 public:
  Table(const Request& request, const char* rows_file) : request_(request), rows_file_(rows_file, std::ios::binary) {
    const Subject subject = request.subject;
    const int groups = is_collective(subject) ? 2 : 1;
    if (groups == 2) std::printf("#\n#%77s%35s\n", "out-of-place", "in-place");
    std::printf("#%11s  %12s  %8s  %6s  %6s", "size", "count", "type", "redop", "root");
    for (int group = 0; group < groups; ++group)
      std::printf("  %9s  %7s  %7s  %6s", "time", "algbw", "busbw", "#wrong");
    std::printf("%s\n#%11s  %12s  %8s  %6s  %6s", is_product(subject) ? "   gflops" : "", "(B)", "(elements)", "", "",
                "");
    for (int group = 0; group < groups; ++group) std::printf("  %9s  %7s  %7s  %6s", "(us)", "(GB/s)", "(GB/s)", "");
    std::printf("\n");
  }

  void add(const Row& row) {
    const bool has_root = request_.subject == Subject::Broadcast || request_.subject == Subject::Reduce;
    std::printf("%12" PRId64 "  %12" PRId64 "  %8s  %6s  %6d", row.bytes, row.count, request_.type_name,
                request_.reduction_name, has_root ? request_.root : -1);
    print(row.out_of_place);
    if (is_collective(request_.subject)) print(row.in_place);
    if (is_product(request_.subject)) std::printf("  %7.1f", row.gflops);
    std::printf("\n");
    std::fflush(stdout);
    rows_file_.write(reinterpret_cast<const char*>(&row), sizeof row).flush();
  }

  /// Whether no element was wrong.
  bool finish() const {
    std::printf("# Out of bounds values : %" PRId64 " %s\n", wrong_, wrong_ == 0 ? "OK" : "FAILED");
    std::printf("# Avg bus bandwidth    : %g\n#\n", bus_bandwidths_ / measurements_);
    return wrong_ == 0;
  }

 private:
  void print(const Measurement& measurement) {
    const std::string wrong = measurement.wrong < 0 ? "N/A" : std::to_string(measurement.wrong);
    std::printf("  %9.*f  %7.2f  %7.2f  %6s", measurement.microseconds < 1e5 ? 2 : 0, measurement.microseconds,
                measurement.algorithm_bandwidth, measurement.bus_bandwidth, wrong.c_str());
    wrong_ += ops::larger(measurement.wrong, 0);
    bus_bandwidths_ += measurement.bus_bandwidth;
    ++measurements_;
  }

  const Request& request_;
  std::ofstream rows_file_;
  int64_t wrong_ = 0;
  double bus_bandwidths_ = 0;
  int measurements_ = 0;
};

}  // namespace tilepod::bench
