// How a plain run has ended.
#pragma once

#include <string>

#include "report/status.hpp"

namespace tilepod::report {

struct RunReport {
  Status status;
  int exit_status;
  double seconds = 0;
  std::string message = {};  // with which tilepod has stopped the job

  std::string json() const;
};

}  // namespace tilepod::report
