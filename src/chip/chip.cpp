#include "chip/chip.hpp"

#include <fmt/format.h>

#include <bit>
#include <mutex>

#include "chip/data_file.hpp"
#include "chip/parameters.hpp"

namespace tilepod::chip {
namespace {

constexpr int kChipSchema = 2;

class ChipFile : DataFile {
 public:
  explicit ChipFile(std::string_view name) : DataFile("chip", locate("chip", kChipNames, name)) {}

  Chip read() const {
    const Json& file = json();
    check_keys(file, {"schema", "name", "soc_name", "architecture", "base", "parameters", "errors"});
    const int schema = check_schema(kChipSchema);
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
    if (schema == 1) migrate(chip, given);
    if (file.contains("errors")) read_errors(chip, file["errors"]);
    check_whole(chip);
    return chip;
  }

 private:
  Chip read_base(const std::string& name) const {
    if (!is_shipped(name)) refuse("base", fmt::format("'{}' is not one of {}", name, fmt::join(kChipNames, ", ")));
    return ChipFile(name).read();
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
    chip.priors.erase(key);
    if (entry.contains("prior")) chip.priors[key] = number(entry, "prior", parameter->least, parameter->most, key);
  }

  /// Schema 1 lacks some parameters. Each is a shipped chip's, unless one of the file's own already covers it.
  static void migrate(Chip& chip, const Json& given) {
    const Chip shipped = ChipFile(chip.is_a5 ? "950" : kChipNames.front()).read();
    for (const Parameter& parameter : parameters()) {
      if (parameter.schema == 1 || !chip.sources.try_emplace(parameter.key, shipped.sources.at(parameter.key)).second)
        continue;
      parameter.set(chip, parameter.get(shipped));
    }
    const auto cover = [&](const char* own, const char* key, double& member, double value) {
      if (!given.contains(own) || given.contains(key)) return;
      member = value;
      chip.sources[key] = fmt::format("assumed: {} covers it in schema 1", own);
      chip.priors.erase(key);
    };
    cover("kernel_start", "core_start", chip.speeds.core_start, 0);
    cover("hbm_bandwidth", "hbm_write_cost", chip.speeds.hbm_write_cost, 1);
    cover("store_rate", "fixpipe_rate", chip.speeds.fixpipe_rate, chip.speeds.store_rate);
  }

  void read_errors(Chip& chip, const Json& errors) const {
    if (!errors.is_object()) refuse("errors", "it must be an object");
    chip.errors.clear();
    for (const auto& [kind, entry] : errors.items()) {
      const std::string owner = "errors: " + kind;
      if (std::ranges::count(kKernelKinds, kind) == 0)
        refuse(owner, fmt::format("the kinds of kernel are {}", fmt::join(kKernelKinds, ", ")));
      check_keys(entry, {"median", "p90", "rows", "kernels"}, owner);
      const auto read = [&, &object = entry](const char* key) { return number(object, key, 0, 1e6, owner); };
      chip.errors[kind] = {read("median"), read("p90"), static_cast<int>(read("rows")),
                           static_cast<int>(read("kernels"))};
    }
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
};

}  // namespace

const Chip& chip_named(std::string_view name) {
  static std::mutex mutex;
  static auto& chips = *new std::map<std::filesystem::path, Chip>;  // never destroyed: static destructors may launch
  const std::filesystem::path path = locate("chip", kChipNames, name);
  const std::lock_guard guard(mutex);
  const auto known = chips.find(path);
  return known != chips.end() ? known->second : chips[path] = ChipFile(name).read();
}

bool is_shipped(const std::string& name) { return find_name(kChipNames, name) != nullptr; }

std::string file_text_of(const Chip& chip) {
  std::vector<std::string> lines;
  for (const Parameter& parameter : parameters()) {
    const auto prior = chip.priors.find(parameter.key);
    lines.push_back(fmt::format(R"(    "{}": {{"value": {}, "unit": "{}", {}"source": {}}})", parameter.key,
                                parameter.get(chip), parameter.unit,
                                prior != chip.priors.end() ? fmt::format(R"("prior": {}, )", prior->second) : "",
                                Json(chip.sources.at(parameter.key)).dump()));
  }
  std::vector<std::string> errors;
  errors.reserve(chip.errors.size());
  for (const auto& [kind, error] : chip.errors) {
    errors.push_back(fmt::format(R"(    "{}": {{"median": {:.3f}, "p90": {:.3f}, "rows": {}, "kernels": {}}})", kind,
                                 error.median, error.ninetieth_percentile, error.rows, error.kernels));
  }
  return fmt::format(
      "{{\n  \"schema\": {},\n  \"name\": {},\n  \"soc_name\": {},\n  \"architecture\": \"{}\",\n  \"parameters\": "
      "{{\n{}\n  }}{}\n}}\n",
      kChipSchema, Json(chip.name).dump(), Json(chip.soc_name).dump(), chip.is_a5 ? "dav-3510" : "dav-2201",
      fmt::join(lines, ",\n"),
      errors.empty() ? "" : fmt::format(",\n  \"errors\": {{\n{}\n  }}", fmt::join(errors, ",\n")));
}

}  // namespace tilepod::chip
