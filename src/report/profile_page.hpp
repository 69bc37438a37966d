// A profile as one page that fetches nothing.
#pragma once

#include "report/profile_changes.hpp"

namespace tilepod::report {

/// `parts` is the folder with the page's style and scripts. `changes` may be null.
std::string page_of(const Profile& profile, const ProfileChanges* changes, const std::filesystem::path& parts);

}  // namespace tilepod::report
