#pragma once

#include <nlohmann/json.hpp>

namespace tilepod::report {

using Json = nlohmann::ordered_json;

/// Users' text need not be UTF-8.
inline std::string text_of_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tilepod::report
