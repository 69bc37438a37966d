// What has changed between a stored profile and a new one.
#pragma once

#include "report/json.hpp"
#include "report/profile.hpp"

namespace tilepod::report {

class ProfileChanges {
 public:
  /// `baseline` must outlive it.
  ProfileChanges(const Profile& baseline, const Profile& profile);

  const Profile& baseline() const { return baseline_; }
  /// Why the profile is slower by more than `percent`. Empty if it is not.
  std::string slowdown_over(double percent) const;

  std::string text() const;
  Json json() const;

 private:
  /// A time of 0 stands for what was not there.
  struct Change {
    double before = 0;
    double after = 0;

    double growth() const { return after - before; }
    std::string text() const;
    Json json() const;
  };
  struct Line {
    Place place;
    Change time{};
  };
  struct Kernel {
    std::string name;
    Change time{};   // of its last launch, on its slowest rank
    Change total{};  // of all its launches
    std::vector<Line> lines{};
  };

  void add(const Profile& profile, double Change::*side);

  const Profile& baseline_;
  Change total_;
  Change in_kernels_;
  std::vector<Kernel> kernels_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> line_numbers_;
  std::vector<std::string> differences_;  // in what was run
};

}  // namespace tilepod::report
