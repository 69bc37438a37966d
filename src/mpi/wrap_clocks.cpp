// Linked into every program, whose calls of clocks and sleeps the linker sends here. Libraries keep the real ones.
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <ctime>

#include "host/clocks.hpp"

extern "C" {
int __real_clock_gettime(clockid_t clock, timespec* time);
int __real_gettimeofday(timeval* time, void* zone);
std::clock_t __real_clock();
int __real_nanosleep(const timespec* duration, timespec* left);
int __real_usleep(useconds_t microseconds);
}

namespace {

using tilepod::host::tilepod_note_sleep;
using tilepod::host::tilepod_read_modelled_clock;

constexpr std::int64_t kPerSecond = 1'000'000'000;

std::int64_t real_time(clockid_t clock) {
  timespec time{};
  __real_clock_gettime(clock, &time);
  return time.tv_sec * kPerSecond + time.tv_nsec;
}

/// Modelled time starts at a whole hour that is still to come, so that a wait with a deadline does not end at once.
template <clockid_t kClock>
bool read_modelled(const void* site, std::int64_t& nanoseconds) {
  constexpr std::int64_t kHour = 3600 * kPerSecond;
  static const std::int64_t kStart = (real_time(kClock) / kHour + 2) * kHour;
  if (!tilepod_read_modelled_clock(site, &nanoseconds)) return false;
  nanoseconds += kStart;
  return true;
}

template <clockid_t kClock>
std::int64_t read_either(const void* site) {
  std::int64_t nanoseconds = 0;
  return read_modelled<kClock>(site, nanoseconds) ? nanoseconds : real_time(kClock);
}

}  // namespace

extern "C" {

// std::chrono::steady_clock::now and system_clock::now, whose results are passed as their counts.
std::int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  return read_either<CLOCK_MONOTONIC>(__builtin_return_address(0));
}
std::int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv() {
  return read_either<CLOCK_REALTIME>(__builtin_return_address(0));
}

// Visible, since the linker seeks it for libraries that were built with AddressSanitizer too.
[[gnu::visibility("default")]] int __wrap_clock_gettime(clockid_t clock, timespec* time) {
  const void* site = __builtin_return_address(0);
  std::int64_t now = 0;
  const bool is_modelled = clock == CLOCK_REALTIME ? read_modelled<CLOCK_REALTIME>(site, now)
                                                   : (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW) &&
                                                         read_modelled<CLOCK_MONOTONIC>(site, now);
  if (!is_modelled) return __real_clock_gettime(clock, time);
  *time = {now / kPerSecond, now % kPerSecond};
  return 0;
}

int __wrap_gettimeofday(timeval* time, void* zone) {
  std::int64_t now = 0;
  if (time == nullptr || !read_modelled<CLOCK_REALTIME>(__builtin_return_address(0), now)) {
    return __real_gettimeofday(time, zone);
  }
  *time = {now / kPerSecond, now % kPerSecond / 1000};
  return 0;
}

std::clock_t __wrap_clock() {
  std::int64_t now = 0;
  return tilepod_read_modelled_clock(__builtin_return_address(0), &now) ? now / (kPerSecond / CLOCKS_PER_SEC)
                                                                        : __real_clock();
}

int __wrap_nanosleep(const timespec* duration, timespec* left) {
  const std::int64_t asked = duration->tv_sec * kPerSecond + duration->tv_nsec;
  const int result = __real_nanosleep(duration, left);
  if (result == 0) tilepod_note_sleep(asked);
  return result;
}

int __wrap_usleep(useconds_t microseconds) {
  tilepod_note_sleep(std::int64_t{1000} * microseconds);
  return __real_usleep(microseconds);
}
}
