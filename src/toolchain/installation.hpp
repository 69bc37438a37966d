#pragma once

#include <filesystem>

namespace tilepod::toolchain {

/// Where the parts of tilepod are.
struct Installation {
  std::filesystem::path prefix;

  static Installation of_this_program() {
    return {std::filesystem::canonical("/proc/self/exe").parent_path().parent_path()};
  }

  std::filesystem::path program() const { return prefix / "bin/tilepod"; }
  std::filesystem::path include_folder() const { return prefix / "include"; }
  /// The vendor's other names for parts of the headers.
  std::filesystem::path alias_folder() const { return prefix / "lib/tilepod/aliases"; }
  /// More such names, searched last, since a project may have its own files of these names.
  std::filesystem::path late_alias_folder() const { return prefix / "lib/tilepod/late_aliases"; }
  std::filesystem::path data_folder() const { return prefix / "share/tilepod"; }
  std::filesystem::path library_folder() const { return prefix / "lib"; }
  std::filesystem::path runtime_library() const { return prefix / "lib/libtilepod.so"; }
  std::filesystem::path wrap_library() const { return prefix / "lib/libtilepod_wrap.a"; }
  std::filesystem::path python_folder() const { return prefix / "site-packages"; }
  /// Stands in for the vendor's toolkit folder.
  std::filesystem::path toolkit_folder() const { return prefix / "lib/tilepod/toolkit"; }
  /// Whether `compiler` is tilepod, under any of its names.
  bool owns(const std::filesystem::path& compiler) const {
    std::error_code ignored;
    return equivalent(compiler, program(), ignored) ||
           equivalent(canonical(compiler, ignored).parent_path(), toolkit_folder() / "bin", ignored);
  }
};

}  // namespace tilepod::toolchain
