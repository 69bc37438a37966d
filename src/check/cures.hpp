// What a finding advises, in the words of the kernel's language and libraries.
#pragma once

#include "check/allocation.hpp"

namespace tilepod::check {

/// For a fault that comes with no cure of its own.
const char* hint_for(Fault fault, events::Spelling spelling = {});
std::string hint_for_race(const Action& writer, const Action& other);
const char* hint_for_release(const Allocation& allocation, const Action& use, const Action& release);

}  // namespace tilepod::check
