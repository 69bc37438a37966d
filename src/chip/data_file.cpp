#include "chip/data_file.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <strings.h>

#include <fstream>

namespace tilepod::chip {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostFileBytes = 1 << 20;
constexpr int kMostDepth = 16;  // copying a value recurses

/// The command is in bin/ and the runtime in lib/, and share/ lies beside both.
fs::path data_folder() {
  Dl_info binary;
  dladdr(reinterpret_cast<void*>(&data_folder), &binary);
  const bool is_runtime = std::string_view(binary.dli_fname).ends_with(".so");
  static const fs::path prefix =
      fs::canonical(is_runtime ? binary.dli_fname : "/proc/self/exe").parent_path().parent_path();
  return prefix / "share/tilepod";
}

}  // namespace

const char* find_name(std::span<const char* const> names, std::string_view name) {
  const auto found = std::ranges::find_if(
      names, [given = std::string(name)](const char* own) { return strcasecmp(own, given.c_str()) == 0; });
  return found != names.end() ? *found : nullptr;
}

fs::path locate(const char* kind, std::span<const char* const> shipped, std::string_view name) {
  if (const char* own = find_name(shipped, name)) return data_folder() / fmt::format("{}s/{}.json", kind, own);
  if (std::error_code ignored; fs::is_regular_file(name, ignored)) return name;
  throw std::invalid_argument(fmt::format("unknown {0} '{1}'; the {0}s are {2}, or the path of a {0} file", kind, name,
                                          fmt::join(shipped, ", ")));
}

DataFile::DataFile(const char* kind, fs::path path) : path_(std::move(path)) {
  std::ifstream stream(path_);
  if (!stream) refuse("it cannot be read", std::strerror(errno));
  if (fs::file_size(path_) > kMostFileBytes)
    refuse("it is too large", fmt::format("a {} file has at most 1 MiB", kind));
  const std::string is_none = fmt::format("it is no {} file", kind);
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > kMostDepth) refuse(is_none, fmt::format("its values are nested over {} deep", kMostDepth));
    return true;
  };
  try {
    json_ = Json::parse(stream, limit_depth, true, true);
  } catch (const Json::exception& error) {
    refuse("it is not JSON", std::strchr(error.what(), ' ') + 1);
  }
  if (!json_.is_object()) refuse(is_none, "that is a JSON object");
}

void DataFile::refuse(std::string_view key, std::string_view reason) const {
  throw std::invalid_argument(fmt::format("{}: {}: {}", path_.string(), key, reason));
}

int DataFile::check_schema(int newest) const {
  for (int schema = 1; schema <= newest; ++schema) {
    if (json_.value("schema", Json()) == schema) return schema;
  }
  refuse("schema", newest == 1 ? "it must be 1" : fmt::format("it must be from 1 to {}", newest));
}

void DataFile::check_keys(const Json& object, std::initializer_list<std::string_view> known,
                          const std::string& owner) const {
  if (!object.is_object()) refuse(owner, "it must be an object");
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::count(known, key) > 0) continue;
    refuse(owner.empty() ? key : fmt::format("{}: {}", owner, key),
           fmt::format("there is no such key; the keys are {}", fmt::join(known, ", ")));
  }
}

std::string DataFile::text(const Json& object, const char* key, const std::string& owner) const {
  const Json value = object.value(key, Json());
  if (value.is_string() && !value.get<std::string>().empty()) return value;
  refuse(owner.empty() ? key : owner, fmt::format("\"{}\" is missing, or is no text", key));
}

double DataFile::number(const Json& object, const char* key, double least, double most,
                        const std::string& owner) const {
  const Json value = object.value(key, Json());
  if (value.is_number() && value >= least && value <= most) return value;
  refuse(owner, fmt::format("the {} is {}, but must be a number from {} to {}", key,
                            value.is_null() ? "missing" : value.dump(), least, most));
}

}  // namespace tilepod::chip
