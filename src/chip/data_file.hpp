// A chip file or a system file, as JSON. Whatever is wrong with it is thrown as std::invalid_argument.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <span>

namespace tilepod::chip {

using Json = nlohmann::ordered_json;

/// The one of `names` that is `name` in any case, or null.
const char* find_name(std::span<const char* const> names, std::string_view name);

/// The shipped file of that name, or else the user's file at that path. `kind` is "chip" or "system".
std::filesystem::path locate(const char* kind, std::span<const char* const> shipped, std::string_view name);

class DataFile {
 public:
  DataFile(const char* kind, std::filesystem::path path);

  const Json& json() const { return json_; }
  [[noreturn]] void refuse(std::string_view key, std::string_view reason) const;
  /// Returns the file's schema.
  int check_schema(int newest) const;
  /// `owner` names the object, unless it is the file's own.
  void check_keys(const Json& object, std::initializer_list<std::string_view> known,
                  const std::string& owner = {}) const;
  std::string text(const Json& object, const char* key, const std::string& owner = {}) const;
  double number(const Json& object, const char* key, double least, double most, const std::string& owner) const;

 private:
  std::filesystem::path path_;
  Json json_;
};

}  // namespace tilepod::chip
