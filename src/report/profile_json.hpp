// A profile as JSON, and back.
#pragma once

#include "report/json.hpp"
#include "report/profile.hpp"

namespace tilepod::report {

/// As json_of, without the list of launches.
Json summary_of(const Profile& profile);

Json json_of(const Profile& profile);

/// As much of a stored report as a comparison needs. Throws std::invalid_argument.
Profile read_profile(const std::filesystem::path& path);

}  // namespace tilepod::report
