#include "chip/chip.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <strings.h>

#include <bit>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <nlohmann/json.hpp>

#include "chip/parameters.hpp"

namespace tilepod::chip {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int kChipSchema = 1;
constexpr std::uintmax_t kMostFileBytes = 1 << 20;
constexpr int kMostDepth = 16;  // copying a value recurses

/// The command is in bin/ and the runtime in lib/, and share/ lies beside both.
fs::path shipped_file(const char* name) {
  Dl_info binary;
  dladdr(reinterpret_cast<void*>(&shipped_file), &binary);
  const bool is_runtime = std::string_view(binary.dli_fname).ends_with(".so");
  static const fs::path prefix =
      fs::canonical(is_runtime ? binary.dli_fname : "/proc/self/exe").parent_path().parent_path();
  return prefix / "share/tilepod/chips" / fmt::format("{}.json", name);
}

const char* shipped_name(const std::string& name) {
  const auto* found =
      std::ranges::find_if(kChipNames, [&](const char* own) { return strcasecmp(own, name.c_str()) == 0; });
  return found != kChipNames.end() ? *found : nullptr;
}

class ChipFile {
 public:
  explicit ChipFile(fs::path path) : path_(std::move(path)) {}

  Chip read() const {
    const Json file = parse();
    for (const auto& [key, value] : file.items()) {
      const std::array known = {"schema", "name", "soc_name", "architecture", "base", "parameters"};
      if (std::ranges::find(known, key) == known.end()) refuse(key, "there is no such key");
    }
    if (file.value("schema", Json()) != kChipSchema) refuse("schema", fmt::format("it must be {}", kChipSchema));
    const bool has_base = file.contains("base");
    Chip chip = has_base ? read_base(text(file, "base")) : Chip{};
    chip.name = text(file, "name");
    if (!has_base || file.contains("soc_name")) chip.soc_name = text(file, "soc_name");
    if (!has_base || file.contains("architecture")) {
      const std::string architecture = text(file, "architecture");
      chip.is_a5 = architecture == "dav-3510";
      if (!chip.is_a5 && architecture != "dav-2201") refuse("architecture", "it must be dav-2201 or dav-3510");
    }
    const Json given = file.value("parameters", Json::object());
    if (!given.is_object()) refuse("parameters", "it must be an object");
    for (const auto& [key, entry] : given.items()) read_parameter(chip, key, entry);
    check_whole(chip);
    return chip;
  }

 private:
  [[noreturn]] void refuse(std::string_view key, std::string_view reason) const {
    throw std::invalid_argument(fmt::format("{}: {}: {}", path_.string(), key, reason));
  }

  Json parse() const {
    std::ifstream stream(path_);
    if (!stream) refuse("it cannot be read", std::strerror(errno));
    if (fs::file_size(path_) > kMostFileBytes) refuse("it is too large", "a chip file has at most 1 MiB");
    const auto limit_depth = [this](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
      if (depth > kMostDepth)
        refuse("it is no chip file", fmt::format("its values are nested over {} deep", kMostDepth));
      return true;
    };
    try {
      Json file = Json::parse(stream, limit_depth, true, true);
      if (!file.is_object()) refuse("it is no chip file", "that is a JSON object");
      return file;
    } catch (const Json::exception& error) {
      refuse("it is not JSON", std::strchr(error.what(), ' ') + 1);
    }
  }

  std::string text(const Json& object, const char* key, const std::string& owner = {}) const {
    const Json value = object.value(key, Json());
    if (value.is_string() && !value.get<std::string>().empty()) return value;
    refuse(owner.empty() ? key : owner, fmt::format("\"{}\" is missing, or is no text", key));
  }

  Chip read_base(const std::string& name) const {
    const char* shipped = shipped_name(name);
    if (shipped == nullptr) refuse("base", fmt::format("'{}' is not one of {}", name, fmt::join(kChipNames, ", ")));
    return ChipFile(shipped_file(shipped)).read();
  }

  void read_parameter(Chip& chip, const std::string& key, const Json& entry) const {
    const auto parameter = std::ranges::find(parameters(), key, &Parameter::key);
    if (parameter == parameters().end()) refuse(key, "there is no such parameter; `tilepod chip` prints them all");
    if (!entry.is_object() || !entry.value("value", Json()).is_number()) {
      refuse(key, R"(it must be {"value": a number, "unit": ..., "source": ...})");
    }
    const double value = entry["value"];
    if (const std::string unit = text(entry, "unit", key); unit != parameter->unit) {
      refuse(key, fmt::format("the unit is '{}', but must be '{}'", unit, parameter->unit));
    }
    if (value < parameter->least || value > parameter->most || (parameter->is_whole && value != std::floor(value))) {
      refuse(key, fmt::format("the value is {}, but must be a {}number from {} to {}", value,
                              parameter->is_whole ? "whole " : "", parameter->least, parameter->most));
    }
    parameter->set(chip, value);
    chip.sources[key] = text(entry, "source", key);
  }

  void check_whole(const Chip& chip) const {
    for (const Parameter& parameter : parameters()) {
      if (!chip.sources.contains(parameter.key)) refuse(parameter.key, "it is missing");
    }
    if (chip.vector_cores != 2 * chip.cube_cores) {
      refuse("vector_cores",
             fmt::format("it is {}, but must be twice the {} cube cores", chip.vector_cores, chip.cube_cores));
    }
    for (const auto& [key, bytes] : {std::pair{"l2_line", chip.speeds.l2_line}, {"alignment", chip.speeds.alignment}}) {
      if (!std::has_single_bit(static_cast<unsigned>(bytes))) refuse(key, fmt::format("{} is no power of two", bytes));
    }
  }

  fs::path path_;
};

}  // namespace

const Chip& chip_named(std::string_view name) {
  static std::mutex mutex;
  static auto& chips = *new std::map<fs::path, Chip>;  // never destroyed: static destructors may launch
  const char* shipped = shipped_name(std::string(name));
  const fs::path path = shipped != nullptr ? shipped_file(shipped) : fs::path(name);
  if (std::error_code ignored; shipped == nullptr && !fs::is_regular_file(path, ignored)) {
    throw std::invalid_argument(fmt::format("unknown chip '{}'; the chips are {}, or the path of a chip file", name,
                                            fmt::join(kChipNames, ", ")));
  }
  const std::lock_guard guard(mutex);
  const auto known = chips.find(path);
  return known != chips.end() ? known->second : chips[path] = ChipFile(path).read();
}

bool is_shipped(const std::string& name) { return shipped_name(name) != nullptr; }

std::string file_text_of(const Chip& chip) {
  std::vector<std::string> lines;
  for (const Parameter& parameter : parameters()) {
    const double value = parameter.get(chip);
    lines.push_back(fmt::format(R"(    "{}": {{"value": {}, "unit": "{}", "source": {}}})", parameter.key, value,
                                parameter.unit, Json(chip.sources.at(parameter.key)).dump()));
  }
  return fmt::format(
      "{{\n  \"schema\": {},\n  \"name\": {},\n  \"soc_name\": {},\n  \"architecture\": \"{}\",\n  \"parameters\": "
      "{{\n{}\n  }}\n}}\n",
      kChipSchema, Json(chip.name).dump(), Json(chip.soc_name).dump(), chip.is_a5 ? "dav-3510" : "dav-2201",
      fmt::join(lines, ",\n"));
}

}  // namespace tilepod::chip
