// The flags and barriers of one core: the order that they give, and their own rules.
#pragma once

#include "check/findings.hpp"

namespace tilepod::check {

class PipeFlags {
 public:
  /// `kind` is the kind of core, where the kernel is for one kind only.
  PipeFlags(Timeline& core, Findings& findings, std::optional<events::ActorKind> kind)
      : core_(core), findings_(findings), kind_(kind) {}

  void flag(const events::Flag& flag);
  void barrier(const events::Barrier& barrier);
  /// Reports the flags that are still set.
  void end_kernel();

 private:
  struct Set {
    LaneTimes finished;
    events::Call call;
    bool is_by_program;
  };
  struct Bit {
    std::vector<Set> sets;
    int early_waits = 0;
  };
  using Name = std::tuple<Lane, Lane, int>;

  std::string text_of(const Name& name) const;
  void set(const Name& name, Bit& bit, events::Origin origin);
  void check_pipe(Lane lane, const char* use);
  void report_misuse(const std::string& message, const std::string& hint);

  Timeline& core_;
  Findings& findings_;
  std::optional<events::ActorKind> kind_;
  std::map<Name, Bit> bits_;
};

}  // namespace tilepod::check
