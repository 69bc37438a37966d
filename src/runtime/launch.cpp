#include "runtime/launch.hpp"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <mutex>

#include "events/binaries.hpp"

namespace tilepod::runtime {
namespace {

/// Compares keys as views, so that a launch copies no strings.
struct ByViews {
  using is_transparent = void;
  using Key = std::tuple<std::string_view, std::string_view, entry::CoreKind>;
  bool operator()(const Key& one, const Key& other) const { return one < other; }
};

struct Registry {
  std::mutex mutex;
  std::map<std::tuple<std::string, std::string, entry::CoreKind>, KernelCode, ByViews> bodies;
};

Registry& registry() {
  static Registry& instance = *new Registry;  // never destroyed: static destructors may launch
  return instance;
}

/// "<BasicMatmul>" for a template whose first argument is that class template. A library launches all its kernels so.
std::string class_behind(std::string_view signature) {
  const std::size_t arguments = signature.find(") [");
  const std::size_t first = signature.find(" = ", arguments);
  const std::size_t end = signature.find_first_of("<,]", first);
  if (end == signature.npos || signature[end] != '<') return {};
  const std::size_t name = signature.find_last_of(": ", end) + 1;
  return signature.substr(first, end - first).starts_with(" = tilepod::")
             ? ""
             : fmt::format("<{}>", signature.substr(name, end - name));
}

}  // namespace

std::string Launch::name() const {
  std::string_view text = kernel.signature;
  for (const std::string_view anonymous : {"(anonymous namespace)::", "{anonymous}::"}) {
    if (const auto at = text.find(anonymous); at <= text.find('('))
      text.remove_prefix(at == text.npos ? 0 : at + anonymous.size());
  }
  text = text.substr(0, text.find('('));
  return std::string(text.substr(text.rfind(' ') + 1)) + (kernel.is_ascend_c ? class_behind(kernel.signature) : "");
}

void register_kernel(const char* unit, const char* identity, entry::CoreKind kind, KernelCode code) {
  events::hold_binary_at(unit);
  // The host's copy knows a type that is declared in main by that name.
  static const std::string hidden_main = fmt::format("{}{}", std::strlen(entry::kHiddenMain), entry::kHiddenMain);
  std::string as_on_host = identity;
  for (std::size_t at = 0; (at = as_on_host.find(hidden_main, at)) != std::string::npos;) {
    at = as_on_host.rfind('Z', at);
    as_on_host.replace(at, as_on_host.find('E', at) - at, "Z4main");
  }
  const std::lock_guard guard(registry().mutex);
  registry().bodies[{unit, as_on_host, kind}] = code;
}

KernelCode find_kernel(const char* unit, const char* identity, entry::CoreKind kind) {
  const std::lock_guard guard(registry().mutex);
  const auto found = registry().bodies.find(std::tuple(std::string_view(unit), std::string_view(identity), kind));
  return found != registry().bodies.end() ? found->second : KernelCode{};
}

}  // namespace tilepod::runtime
