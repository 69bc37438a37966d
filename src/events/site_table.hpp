// Names places in code alike in every process, and in a form that outlives the process.
#pragma once

#include <array>
#include <string>

#include "fabric/doorbell.hpp"

namespace tilepod::events {

class SiteTable {
 public:
  struct Place {
    std::string binary;  // empty if the site is in none
    std::uint64_t address;
  };

  /// For an address in this process.
  std::uint64_t site_of(std::uintptr_t address);
  Place place_of(std::uint64_t site) const;

 private:
  static constexpr std::size_t kMaxBinaries = 1024;

  struct Binary {
    std::uint64_t name;
    std::array<char, PATH_MAX> path;
  };

  std::uint64_t enter(const std::string& path);

  fabric::SpinLock lock_;
  std::atomic<std::size_t> count_;
  std::array<Binary, kMaxBinaries> binaries_;
};

}  // namespace tilepod::events
