// Predicted times against measured ones.
#pragma once

#include <functional>

#include "calibration/rows.hpp"

namespace tilepod::calibration {

struct Prediction {
  const Row* row;
  double nanoseconds;

  double error() const { return nanoseconds / row->nanoseconds - 1; }
};

class Comparison {
 public:
  /// `times` has one for each row, and the rows must outlive it.
  Comparison(const std::vector<Row>& rows, const std::vector<double>& times);

  std::map<std::string, chip::Error> errors_by_kind() const;

  std::string rows_text() const;
  /// With the pairs that the model gets wrong.
  std::string summary_text() const;
  std::string json() const;

 private:
  struct Group {
    std::string name;
    chip::Error error;
    /// Rivals whose measured times differ by over 15%, the faster first.
    std::vector<std::pair<Prediction, Prediction>> pairs;
  };

  void add_group(std::vector<Group>& groups, std::string name, const std::function<bool(const Row&)>& holds) const;

  std::vector<Prediction> predictions_;
  std::vector<Group> families_;
  std::vector<Group> kernels_;
  std::vector<Group> kinds_;
};

}  // namespace tilepod::calibration
