#include "fabric/job.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <stdexcept>

namespace tilepod::fabric {
namespace {

constexpr int kSupervisorSlot = kMaxMembers;

flock lock_on(int slot) {
  flock lock{};
  lock.l_type = F_WRLCK;
  lock.l_start = slot;
  lock.l_len = 1;
  return lock;
}

bool is_live(const Member& member) { return member.presence == Presence::Live; }

}  // namespace

Job::Job() : page_("tilepod-job") { note_silent_change(); }

int Job::live_members() const { return static_cast<int>(std::ranges::count_if(members(), is_live)); }

const Member* Job::member_that_dropped_kernels() const {
  const auto found = std::ranges::find_if(members(), [this](const Member& member) {
    return member.unfinished_kernels > 0 && member.presence != Presence::Exited &&
           is_abandoned(static_cast<int>(&member - page_->members.data()));
  });
  return found != members().end() ? &*found : nullptr;
}

void Job::lock_slot(int slot) {
  flock lock = lock_on(slot);
  fcntl(page_.file().descriptor(), F_SETLK, &lock);
}

bool Job::is_abandoned(int slot) const {
  flock lock = lock_on(slot);
  return fcntl(page_.file().descriptor(), F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

void Job::become_supervisor() {
  lock_slot(kSupervisorSlot);
  page_->has_supervisor = true;
}

bool Job::has_lost_supervisor() const { return page_->has_supervisor && is_abandoned(kSupervisorSlot); }

int Job::join(int rank, int world_size) {
  const std::lock_guard guard(page_->roster_lock);
  notice_vanished(-1);
  const bool is_next_program = live_members() == 0 && page_->joined >= page_->world_size;
  if (is_next_program && !page_->launcher_stops_ranks) {
    ++page_->program;
    page_->slots_used = 0;
    page_->joined = 0;
    page_->world_size = 0;
    page_->stop_status = kClean;
    page_->stop_is_claimed = false;
  }
  const int slot = page_->slots_used < kMaxMembers
                       ? page_->slots_used.load()
                       : static_cast<int>(std::ranges::find_if_not(members(), is_live) - members().begin());
  if (slot == kMaxMembers) throw std::runtime_error(fmt::format("a job holds at most {} processes", kMaxMembers));

  lock_slot(slot);
  Member& member = *new (&page_->members[slot]) Member{};
  member.process = getpid();
  member.rank_in_turns = member.rank = rank;
  member.presence = Presence::Live;
  page_->slots_used = std::max(page_->slots_used.load(), slot + 1);
  page_->world_size = std::max(page_->world_size.load(), world_size);
  page_->last_progress = Clock::now();
  ++page_->joined;
  return slot;
}

void Job::leave(int slot) {
  page_->members[slot].presence = Presence::Exited;
  note_silent_change();
  wake_all();
  page_->mpi_epoch.ring();
}

void Job::note_ended(int rank) const {
  if (std::ranges::count(members(), rank, &Member::rank) > 0) return;
  ++page_->joined;
  wake_all();
}

void Job::notice_vanished(int own_slot) {
  for (int slot = 0; slot < page_->slots_used; ++slot) {
    if (slot == own_slot || !is_live(page_->members[slot])) continue;
    if (!is_abandoned(slot)) continue;
    Presence live = Presence::Live;
    if (page_->members[slot].presence.compare_exchange_strong(live, Presence::Vanished)) note_silent_change();
  }
}

void Job::wake(int slot) const {
  Member& member = page_->members[slot];
  member.idle_at = 0;
  member.doorbell.ring_for_anyone();
}

void Job::wake_all() const {
  // All are marked busy first, so that an early riser does not take the others for idle.
  for (Member& member : members()) member.idle_at = 0;
  for (Member& member : members()) {
    if (is_live(member)) member.doorbell.ring_for_anyone();
  }
}

void Job::wake_busy_members() const {
  for (Member& member : members()) {
    if (is_live(member) && member.idle_at == 0) member.doorbell.ring_for_anyone();
  }
}

std::uint64_t Job::note_silent_change() const {
  ++page_->silent_changes;
  return ++page_->epoch;
}

bool Job::is_quiet(std::uint64_t epoch) const {
  if (page_->joined % std::max(page_->world_size.load(), 1) != 0) return false;  // a rank has yet to start
  const std::uint32_t mpi_epoch = page_->mpi_epoch.rings();
  const auto is_busy = [mpi_epoch](const Member& member) {
    return is_live(member) && (member.idle_at == 0 || (member.waits_in_mpi && member.mpi_settled_at != mpi_epoch));
  };
  if (std::ranges::any_of(members(), is_busy)) return false;
  // The caller itself may be behind, if the epoch moved while it looked at its waits.
  const std::uint64_t latest = page_->epoch;
  bool all_agree = true;
  for (int slot = 0; slot < page_->slots_used; ++slot) {
    const Member& member = page_->members[slot];
    if (!is_live(member) || member.idle_at >= latest) continue;
    if (member.silent_changes_seen == page_->silent_changes && member.rings_seen == member.doorbell.rings() &&
        member.idle_at != 0)
      continue;
    all_agree = false;
    wake(slot);
  }
  return all_agree && page_->epoch == epoch;
}

bool Job::release_pollers() const {
  const auto polls = [](const Member& member) { return is_live(member) && member.has_pollers; };
  if (std::ranges::none_of(members(), polls)) return false;
  ++page_->poll_round;
  note_silent_change();
  for (int slot = 0; slot < page_->slots_used; ++slot) {
    if (polls(page_->members[slot])) wake(slot);
  }
  return true;
}

void Job::stop(ExitStatus status, std::string message) const {
  page_->stop_message.assign(std::move(message));
  page_->worst_status = std::max<int>(page_->worst_status, status);
  page_->stop_status = status;
  page_->watchdog_bell.ring();
  page_->launcher_bell.ring();
}

}  // namespace tilepod::fabric
