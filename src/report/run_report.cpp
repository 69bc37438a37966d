#include "report/run_report.hpp"

#include "report/json.hpp"

namespace tilepod::report {

std::string RunReport::json() const {
  return text_of_json({{"schema", 1},
                       {"status", name_of(status)},
                       {"exit_status", status == Status::Interrupted ? nullptr : Json(exit_status)},
                       {"seconds", seconds},
                       {"message", message}});
}

}  // namespace tilepod::report
