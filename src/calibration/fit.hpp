// Fits the parameters that a chip marks as fitted to measured times.
#pragma once

#include <functional>

#include "calibration/recording.hpp"
#include "chip/parameters.hpp"

namespace tilepod::calibration {

/// Gauss-Newton steps on the logarithms of times and parameters, from their priors. Large errors count linearly, so
/// that one odd row does not bend the rest.
class Fit {
 public:
  static constexpr int kUsualSteps = 10;
  using Progress = std::function<void(const std::string&)>;

  struct Result {
    chip::Chip chip;
    std::vector<double> times;
    /// For each fitted parameter, the factor by which it is uncertain.
    std::vector<std::pair<const chip::Parameter*, double>> spreads;
  };

  /// The rows may come from other chips of the same architecture, which then share the fitted values. They and their
  /// recordings must outlive it. With 0 steps the chip stays as it is, and the other fits take the usual number.
  Fit(const chip::Chip& chip, const std::vector<Row>& rows, const std::vector<Recording>& recordings, int steps,
      Progress progress);
  ~Fit();
  Fit(const Fit&) = delete;
  Fit& operator=(const Fit&) = delete;

  Result to_all();
  /// For each row, the time after a whole new fit to the rows of all other kernels.
  std::vector<double> times_when_left_out();

 private:
  class Solver;

  std::unique_ptr<Solver> solver_;
};

inline bool is_determined(double spread) { return spread < 1.4; }

}  // namespace tilepod::calibration
