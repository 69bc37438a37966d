// Predicted times against measured ones.
#pragma once

#include "calibration/rows.hpp"

namespace tilepod::calibration {

struct Prediction {
  const Row* row;
  double nanoseconds;

  double error() const { return nanoseconds / row->nanoseconds - 1; }
};

class Comparison {
 public:
  explicit Comparison(std::vector<Prediction> predictions);

  std::string rows_text() const;
  /// With the pairs that the model gets wrong.
  std::string summary_text() const;
  std::string json() const;

 private:
  struct Family {
    std::string name;
    std::size_t rows;
    double median_error;
    double ninetieth_percentile;
    /// Rivals whose measured times differ by over 15%, the faster first.
    std::vector<std::pair<Prediction, Prediction>> pairs;
  };

  std::vector<Prediction> predictions_;
  std::vector<Family> families_;
};

}  // namespace tilepod::calibration
