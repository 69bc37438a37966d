// What a finding advises, in the words of the kernel's language and libraries.
#pragma once

#include "check/allocation.hpp"
#include "check/pipe_rules.hpp"

namespace tilepod::check {

/// For a fault that comes with no cure of its own.
const char* hint_for(Fault fault, events::Spelling spelling = {});
/// The side whose core has signalled the other while its pipe was still at work, or null.
const Action* overtaken_of(const Action& one, const Action& other);
std::string hint_for_race(const Touch& write, const Touch& touch);
inline constexpr const char* kCureForWideFlag =
    "a polled word vouches only for the aligned 512 bytes that hold it: poll a word of each, or store the flag apart, "
    "behind a barrier";
const char* hint_for_release(const Allocation& allocation, const Action& use, const Action& release);

}  // namespace tilepod::check
