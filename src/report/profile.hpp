// What the model predicts for a job, ready to be shown. Times are nanoseconds since the job's start.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "report/finding.hpp"
#include "report/status.hpp"
#include "report/surplus.hpp"

namespace tilepod::report {

inline constexpr int kWaitLane = 8;
inline constexpr std::array<const char*, kWaitLane + 1> kLaneNames = {"S",    "V",   "M",   "MTE1",   "MTE2",
                                                                      "MTE3", "FIX", "DMA", "waiting"};
inline constexpr std::array kBufferNames = {"UB", "L1", "L0A", "L0B", "L0C"};

struct Place {
  SourceLine source;
  std::string instruction;
  SourceLine inside = {};  // the line of a header that holds the instruction, if `source` only leads to it
};

/// An instruction on one lane of a core, or several in a row.
struct Span {
  double start;
  double end;
  float busy;
  std::uint32_t site : 24;  // of its first work
  std::uint32_t lane : 7;
  bool is_joined : 1 = false;

  void take_in(const Span& later) {
    end = std::max(end, later.end);
    busy += later.busy;
    is_joined = true;
  }
};

/// Joins each span to the one before it on its lane, where `joins` says so of the two.
template <typename Joins>
std::vector<Span> joined(const std::vector<Span>& spans, Joins joins) {
  std::vector<Span> result;
  std::array<std::size_t, kLaneNames.size()> last{};  // counted from 1
  for (const Span& span : spans) {
    if (last[span.lane] != 0 && joins(result[last[span.lane] - 1], span)) {
      result[last[span.lane] - 1].take_in(span);
    } else {
      result.push_back(span);
      last[span.lane] = result.size();
    }
  }
  return result;
}

struct Mark {
  int rank;
  bool is_cube;
  int core;
  double at;
};

/// From a signal to the wait that it ends.
struct Arrow {
  Mark from;
  Mark to;
};

struct CoreTimeline {
  int rank;
  bool is_cube;
  int core;
  std::vector<Span> spans;
};

struct Timelines {
  std::vector<CoreTimeline> cores;
  std::vector<Arrow> arrows;
};

struct KernelRun {
  std::string name;
  int rank = 0;
  int stream = 0;
  std::int64_t blocks = 0;
  double start = 0;
  double time = 0;
  double launch = 0;                                   // of that, before its first instruction
  double work = 0;                                     // its time without the waits for other cores
  const char* kind = "";                               // a key of Profile::accuracy
  bool is_automatic = false;                           // tilepod has placed its tiles and flags
  std::vector<std::pair<std::string, double>> busy{};  // each pipe's share of the time, averaged over its cores
  std::array<std::uint32_t, kBufferNames.size()> buffer_bytes{};
  double balance = 1;  // the mean work of a core over the greatest
  double waiting = 0;  // for other cores, averaged over its cores
  double operations = 0;
  double moved_bytes = 0;  // to and from global memory
  double remote_bytes = 0;
  std::string link{};         // its busiest
  double link_bandwidth = 0;  // in GB/s
  double link_share = 0;      // of that link's peak
  double lower_bound = 0;
  std::string bounded_by{};
  std::vector<std::pair<std::uint32_t, double>> critical_path{};  // by site, the longest first
};

/// The times are sums over the cores while a launch runs, and their means in a report.
struct LineCost {
  double busy = 0;
  double stalled = 0;
  double bytes = 0;
  std::uint64_t count = 0;
  bool is_on_cube = false;
};

/// What one rank has sent to another.
struct Traffic {
  int from;
  int to;
  std::string tier;
  double bytes;
  double load;  // the share of the time for which the busiest link on its way has worked
};

/// What a kernel's last launches did, line by line.
struct KernelDetails {
  struct Line {
    std::uint32_t site;
    LineCost cost;
    double critical;  // its time on the critical path
  };
  struct Allocation {
    std::uint32_t site;  // that made it
    bool is_remote;
    double bytes_read;
    double bytes_written;
  };

  // On the slowest rank.
  std::vector<Line> lines;
  std::vector<Allocation> allocations;

  std::vector<Traffic> traffic;
  double peak_operations = 0;  // in a nanosecond, on all cores of the chip
};

struct Overlap {
  std::string compute_kernel;
  std::string communication_kernel;
  double compute;
  double communication;
  double total;
  double together;  // for which both have run

  double efficiency() const {
    const double hidden = std::min(compute + communication - total, together);
    return std::clamp(hidden / std::min(compute, communication), 0.0, 1.0);
  }
};

struct Advice {
  std::string rule;
  std::string message;
  SourceLine source;
};

/// The model's error on one kind of kernel, each left out of the fit.
struct Accuracy {
  double median;
  double ninetieth_percentile;
  int rows;
  int kernels;
};

struct Profile {
  std::string chip;
  std::string system;
  std::vector<std::string> tiers;  // that the ranks span
  std::array<std::uint32_t, kBufferNames.size()> buffer_sizes{};
  double hbm_bandwidth = 0;
  double l2_bandwidth = 0;
  std::map<std::string, Accuracy> accuracy;  // by kind of kernel

  Status status = Status::Clean;
  bool has_data = true;
  double total = 0;  // from the start of the first launch to the last end
  std::vector<Place> sites;
  std::map<SourceLine, std::string> sources;  // the texts of those lines that are at hand
  std::vector<KernelRun> kernels;             // in the order of their starts
  std::map<std::string, KernelDetails> details;
  std::vector<Traffic> traffic;
  std::vector<Overlap> overlaps;
  std::vector<Surplus> surplus;  // the greatest saving first
  std::vector<Advice> advice;
  std::vector<Advice> unreachable;  // transfers that the real system cannot make
  std::vector<std::string> notes;

  Timelines all_launches;   // for the trace
  Timelines last_launches;  // for the page
  double focus_start = 0;   // of the kernels that matter most
  double focus_end = 0;

  /// The launches of one kernel.
  struct Group {
    // Of the ranks' last launches.
    const KernelRun* slowest;  // it has the most to do
    const KernelRun* longest;  // with its waits
    const KernelRun* most_bounded;
    double mean_work;

    int ranks;
    int launches;
    double total;  // of all launches, on the mean rank
  };
  /// In the order of their first launches.
  std::vector<Group> groups() const;

  struct Ranks {
    std::map<int, double> work;
    int slowest;
    double imbalance;  // its work over the mean rank's
  };
  Ranks ranks() const;
  /// The time during which a kernel runs on at least one rank.
  double time_in_kernels() const;

  /// What a status other than clean means for the figures.
  std::string caveat() const;
  std::string accuracy_text(const std::string& kind) const;

  std::string text() const;
  std::string trace() const;
};

/// Compares a kernel's launches on two ranks: by their work, or by their time where the work is alike.
inline bool is_slower(double work, double time, double other_work, double other_time) {
  constexpr double kAlike = 1.02;
  return work > kAlike * other_work || (other_work <= kAlike * work && time > other_time);
}

/// In microseconds, with the unit.
std::string time_text(double nanoseconds);

}  // namespace tilepod::report
