#include "report/markup.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace tilepod::report {

std::string escaped(std::string_view text) {
  using Json = nlohmann::json;
  std::string valid = Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::string result;
  // XML refuses U+FFFE and U+FFFF, although they are valid UTF-8.
  for (const char* refused : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (std::size_t at = 0; (at = valid.find(refused, at)) != std::string::npos;) valid.replace(at, 3, "\xef\xbf\xbd");
  }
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
