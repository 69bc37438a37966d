// The functions and headers through which hosts launch the kernels of an `ascendc_library()`.
#pragma once

#include <filesystem>
#include <string>

namespace tilepod::toolchain {

/// Writes aclrtlaunch_<kernel>.h into `folder` for each kernel that is no template and lies in no namespace. Returns
/// their definitions, for the end of the host's copy of the file.
std::string write_launch_headers(std::string_view preprocessed, const std::filesystem::path& folder);

}  // namespace tilepod::toolchain
