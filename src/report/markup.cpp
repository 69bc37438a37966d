#include "report/markup.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace tilepod::report {

std::string escaped(std::string_view text) {
  using Json = nlohmann::json;
  const std::string valid = Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::string result;
  for (const char letter : valid) {
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
      result += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      result += static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t' ? '?' : letter;
    }
  }
  return result;
}

}  // namespace tilepod::report
