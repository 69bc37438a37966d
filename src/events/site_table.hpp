// Names places in code alike in every process, and in a form that outlives the process.
#pragma once

#include <array>

#include "events/binaries.hpp"
#include "fabric/doorbell.hpp"

namespace tilepod::events {

class SiteTable {
 public:
  struct Place {
    BinaryFile binary;
    std::uint64_t address;
  };

  /// For an address in this process. For a new binary it rings `observer`, and waits until that holds the file too.
  std::uint64_t site_of(std::uintptr_t address, fabric::Doorbell& observer);

  /// The observer calls it to open the files that ranks have entered since.
  void hold_new_binaries();
  Place place_of(std::uint64_t site) const;

 private:
  static constexpr std::size_t kMaxBinaries = 1024;

  struct Binary {
    std::uint64_t name;
    std::uint64_t inode;
    std::array<char, PATH_MAX> path;
    std::array<char, 64> held;  // by the process that has entered it, and then by the observer
  };

  std::uint64_t enter(const BinaryFile& file, fabric::Doorbell& observer);

  fabric::SpinLock lock_;
  std::atomic<std::size_t> count_;
  std::atomic<std::size_t> held_count_;
  fabric::Doorbell are_held_;
  std::array<Binary, kMaxBinaries> binaries_;
};

}  // namespace tilepod::events
