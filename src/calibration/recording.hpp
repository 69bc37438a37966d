// What a probe's kernel did, which can be timed again for other values of a chip.
#pragma once

#include "timing/launch.hpp"

namespace tilepod::calibration {

class Recording {
 public:
  /// `chip` is the one that the launch ran on.
  Recording(const chip::Chip& chip, timing::Catalogue catalogue, std::shared_ptr<const timing::Launch> launch,
            bool reads_clock);

  /// As the running kernel had it, in nanoseconds.
  double time() const { return time_; }
  double time_on(const chip::Chip& chip) const;

 private:
  double replay(const chip::Chip& chip) const;

  timing::Catalogue catalogue_;
  std::shared_ptr<const timing::Launch> launch_;
  bool reads_clock_;
  double time_;
  chip::Chip chip_;
  mutable double replayed_time_ = 0;
};

}  // namespace tilepod::calibration
