// The points of a sweep, and its results as JUnit XML and JSON.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tilepod::testkit {

using Words = std::vector<std::string>;

struct Rung {
  int ranks;
  int blocks;  // 0 if the command takes none

  std::string text() const;
};

struct Point {
  Rung rung;
  std::vector<std::pair<std::string, std::string>> values;  // by name

  std::string values_text() const;
  std::string text() const { return values.empty() ? rung.text() : rung.text() + " " + values_text(); }
  /// Replaces each {name}, and gives {name} for {{name}}. Throws std::invalid_argument for a name without a value.
  Words substituted(const Words& words, int seed) const;
};

struct PointResult {
  Point point;
  int status = 0;  // of the first repeat that failed
  std::string cause{};
  std::string command{};  // that repeats it
  std::string output{};
  double seconds = 0;
  std::optional<double> predicted{};  // microseconds from the first launch to the last end

  /// The status of bad usage stands for a point that got no verdict, which a failure outranks.
  bool lacks_verdict() const { return status == 2; }
  bool has_failed() const { return status != 0 && !lacks_verdict(); }
  std::pair<bool, int> severity() const { return {has_failed(), status}; }
};

bool mentions(const Words& words, const std::string& name);

/// The fewest ranks with each count of blocks, and then more ranks with the most.
std::vector<Rung> ladder(const std::vector<int>& ranks, const std::vector<int>& blocks);
std::vector<Rung> all_pairs(const std::vector<int>& ranks, const std::vector<int>& blocks);
/// `settings` are NAME=VALUE,VALUE. The rungs vary fastest. Throws std::invalid_argument.
std::vector<Point> points_of(const std::vector<Rung>& rungs, const Words& settings);

/// By ranks, then blocks, then values; null if all have passed.
const PointResult* smallest_failure(const std::vector<PointResult>& results);
/// For each count of ranks, the point with the least predicted time.
std::map<int, const PointResult*> fastest_of(const std::vector<PointResult>& results);
std::string junit_of(const std::vector<PointResult>& results);
std::string json_of(const std::vector<PointResult>& results);

}  // namespace tilepod::testkit
