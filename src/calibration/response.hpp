// How a recording's time follows the fitted parameters, with both as logarithms.
#pragma once

#include <Eigen/Core>

#include "calibration/recording.hpp"
#include "chip/parameters.hpp"

namespace tilepod::calibration {

using Parameters = std::vector<const chip::Parameter*>;

/// It remembers its replays, since the fits that each leave out a kernel mostly pass through the same values. No
/// measured time goes into it.
class Response {
 public:
  struct Point {
    Eigen::VectorXd values;
    double time;
    Eigen::VectorXd slopes;
  };

  Response(const Recording& recording, const Parameters& parameters) : recording_(recording), parameters_(parameters) {}

  /// By a replay.
  double time_at(const Eigen::VectorXd& values);
  /// By replays, unless it has some that were close.
  Point near(const Eigen::VectorXd& values);

 private:
  Eigen::VectorXd measure_slopes(const Eigen::VectorXd& values, double time);

  const Recording& recording_;
  const Parameters& parameters_;
  double as_recorded_ = 0;  // the replay's time on the chip that it ran on
  std::vector<Point> timed_;
  std::vector<Point> sloped_;
  std::vector<bool> matters_;  // by parameter: it has had a slope
};

}  // namespace tilepod::calibration
