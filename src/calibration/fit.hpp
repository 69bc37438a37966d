// Fits the parameters that a chip marks as fitted to measured times.
#pragma once

#include <functional>

#include "calibration/recording.hpp"
#include "calibration/rows.hpp"
#include "chip/parameters.hpp"

namespace tilepod::calibration {

struct Sample {
  const Row* row;
  const Recording* recording;
};

/// Damped Gauss-Newton steps on the logarithms of times and parameters. Large errors count linearly, so that one odd
/// row does not bend the rest.
class Fit {
 public:
  using Progress = std::function<void(const std::string&)>;

  /// The samples may come from other chips of the same architecture, which then share the fitted values.
  Fit(const chip::Chip& chip, std::vector<Sample> samples, Progress progress);

  /// Returns the chip with its new values.
  chip::Chip improve(int steps);
  /// For each sample, the time that a fit to the other shapes predicts. That fit is linear about the present values.
  std::vector<double> times_when_left_out();
  const std::vector<double>& times() const { return times_; }

 private:
  using Vector = std::vector<double>;

  chip::Chip with(chip::Chip chip, const Vector& values) const;
  /// Times the samples that `is_wanted`, and leaves the others as they are.
  Vector predict(const Vector& values, const std::function<bool(std::size_t)>& is_wanted) const;
  void measure_slopes();
  Vector stepped(double damping, const std::string& left_out = {}) const;
  double cost(const Vector& times) const;

  chip::Chip chip_;
  std::vector<Sample> samples_;
  Progress progress_;
  std::vector<const chip::Parameter*> parameters_;
  Vector values_;
  Vector times_;
  std::vector<Vector> slopes_;  // by parameter, then sample
};

}  // namespace tilepod::calibration
