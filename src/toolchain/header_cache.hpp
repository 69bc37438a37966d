// Where a build finds precompiled headers.
#pragma once

#include <filesystem>

namespace tilepod::toolchain {

struct HeaderCache {
  std::filesystem::path folder;  // empty for a build that uses none
  /// Precompiling costs more than it saves in one build, so only a source that is being edited adds to the cache.
  bool grows = false;
};

}  // namespace tilepod::toolchain
