#include "runtime/scheduler.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include "events/rounds.hpp"
#include "runtime/host_thread.hpp"
#include "runtime/supervision.hpp"
#include "runtime/thread_census.hpp"

namespace tilepod::runtime {
namespace {

using fabric::Clock;
using namespace std::chrono_literals;

constexpr auto kWorkerSpin = 50us;
/// Far longer than waking a sleeper takes. Otherwise one rank's nap would send all that wait for it to sleep too.
constexpr auto kHelpersPatience = 3ms;
/// Waking a worker costs more than a small kernel does. So a host that keeps waiting this soon after its launches is
/// trusted to do so again. If it does not, the watchdog's next tick sends a worker.
constexpr auto kPromptWait = 100us;
constexpr int kPromptWaitsForTrust = 3;
/// Turns wait for every host, but a host that stays blocked where tilepod cannot see may be waiting for a kernel.
constexpr auto kBlockedHostPatience = 5s;
constexpr auto kPollingHostPatience = 300ms;

bool is_host(const Actor* actor) { return actor->id().kind == events::ActorKind::Host; }

/// Keeps the node, since a host moves at each wait.
void move_thread(pid_t thread, std::set<pid_t>& from, std::set<pid_t>& to) {
  if (auto node = from.extract(thread)) {
    to.insert(std::move(node));
  } else {
    to.insert(thread);
  }
}

}  // namespace

Scheduler::Scheduler(const Settings& settings, std::unique_ptr<fabric::Job> job)
    : settings_(settings), job_(job.release()), slot_(job_.load()->join(settings.rank, settings.world_size_in_job)) {
  if (!this->job()->is_observed) return;
  channel_.emplace(this->job()->observation);
  emit(events::ProcessStart{this->job()->program});
  emit(events::ProcessRank{settings.rank});
}

void Scheduler::become_rank(int rank, int ranks) {
  const std::lock_guard guard(mutex_);
  const CpuShare share = CpuShare::among(ranks);
  most_workers_ = share.workers;
  has_spare_cpus_ = share.has_spare_cpus;
  member().rank_in_turns = rank;
  if (channel_) emit(events::ProcessRank{rank});
}

void Scheduler::emit(const events::Event& event) const {
  channel()->ring.write({process_, 0, events::ActorKind::Host, 0}, {&event, 1}, job()->launcher_bell);
}

bool Scheduler::join(const fabric::SharedName& name, int world_size) {
  const std::lock_guard guard(mutex_);
  fabric::Job& old_job = job();
  if (name.inode == old_job.name().inode) {
    old_job->world_size = std::max(old_job->world_size.load(), world_size);
    return true;
  }
  if (old_job.live_members() > 1 || channel_) return false;
  // The old job stays mapped: other threads may be looking at it.
  auto* new_job = new fabric::Job(name);
  const int old_slot = slot_.exchange(new_job->join(settings_.rank, world_size));
  job_ = new_job;
  member().memory_waiters = old_job->members[old_slot].memory_waiters.load();
  note_action();
  old_job.leave(old_slot);
  old_job->members[old_slot].doorbell.ring();
  return true;
}

void Scheduler::start_thread(const char* name, std::function<void()> body) {
  sigset_t asynchronous;
  sigset_t before;
  sigfillset(&asynchronous);
  for (const int signal : kCrashSignals) sigdelset(&asynchronous, signal);
  pthread_sigmask(SIG_BLOCK, &asynchronous, &before);
  std::thread([this, name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    ignore_threads({gettid()});
    body();
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Scheduler::ignore_threads(const std::set<pid_t>& threads) {
  const std::lock_guard guard(mutex_);
  quiet_threads_.insert(threads.begin(), threads.end());
}

void Scheduler::forget_ended_threads() {
  const std::lock_guard guard(mutex_);
  const std::set<pid_t> living = threads_of_process();
  std::erase_if(quiet_threads_, [&living](pid_t thread) { return !living.contains(thread); });
}

void Scheduler::spawn(std::unique_ptr<Fiber> fiber) {
  const std::lock_guard guard(mutex_);
  const bool starts_stream = fiber->is_urgent();
  if (starts_stream) stream_started_ = Clock::now();
  if (starts_stream && prompt_waits_ >= kPromptWaitsForTrust && runnable_.empty()) {
    enqueue(*fiber.release());
  } else {
    make_runnable(*fiber.release());
  }
}

void Scheduler::enqueue(Fiber& fiber) {
  runnable_.insert(fiber.is_urgent() ? runnable_.begin() : runnable_.end(), &fiber);
  runnable_count_ = runnable_.size();
  member().idle_at = 0;
}

void Scheduler::make_runnable(Fiber& fiber) {
  enqueue(fiber);
  summon_worker();
}

int Scheduler::busy_workers() const { return static_cast<int>(running_.size()) - (helpers_fiber_ != nullptr ? 1 : 0); }

bool Scheduler::has_room_for_worker() const { return busy_workers() + (has_helper_ ? 1 : 0) < most_workers_; }

void Scheduler::summon_worker() {
  const Fiber* helped = helpers_fiber_;
  const bool helper_is_free = has_helper_ && (helped == nullptr || helped->is_urgent());
  const int awake_and_free = workers_ - idle_workers_ - busy_workers() + (helper_is_free ? 1 : 0);
  if (static_cast<int>(runnable_.size()) <= awake_and_free || !has_room_for_worker()) return;
  if (idle_workers_ > 0) {
    member().doorbell.ring(1);
  } else if (workers_ < most_workers_) {
    start_worker();
  }
}

void Scheduler::start_worker() {
  ++workers_;
  start_thread("tilepod-worker", [this] { work(); });
}

void Scheduler::poke() const {
  const Fiber* helped = helpers_fiber_.load(std::memory_order_relaxed);
  if (helped != nullptr && helped == Fiber::current()) {
    member().doorbell.ring_silently();
  } else {
    job().wake(slot_);
  }
}

void Scheduler::work() {
  catch_crashes_on_this_thread();
  fabric::Patience patience;
  std::unique_lock lock(mutex_);
  while (true) {
    fabric::Doorbell& doorbell = member().doorbell;
    const std::uint32_t rings = doorbell.rings();
    if (runnable_.empty() || rings != scanned_rings_) settle();
    if (!runnable_.empty() && has_room_for_worker()) {
      run_next(lock, false);
      continue;
    }
    ++idle_workers_;
    const bool spins = may_spin() && has_room_for_worker() && prompt_waits_ < kPromptWaitsForTrust;
    lock.unlock();
    const auto has_rung = [&] { return doorbell.rings() != rings; };
    if (!(channel_ ? patience.yield_until(has_rung) : spins && fabric::spin_until(kWorkerSpin, has_rung)))
      doorbell.sleep(rings);
    lock.lock();
    --idle_workers_;
  }
}

/// Leaves as soon as another stream's fiber is next, which could hold the host for long after its own wait is over.
void Scheduler::help(HostThread& host, events::ActorId stream, std::unique_lock<std::mutex>& lock) {
  catch_crashes_on_this_thread();
  fabric::Doorbell& doorbell = member().doorbell;
  has_helper_ = true;
  doorbell.attend(true);
  for (Clock::time_point gives_up = fabric::kNever; !host.is_resumed();) {
    if (doorbell.rings() != scanned_rings_) scan();
    if (host.is_resumed() || (!runnable_.empty() && runnable_.front()->stream() != stream)) break;
    if (runnable_.empty()) {
      gives_up = std::min(gives_up, Clock::now() + kHelpersPatience);
      lock.unlock();
      const bool has_rung = fabric::yield_until(gives_up, [&] { return has_other_work() || host.is_resumed(); });
      lock.lock();
      if (!has_rung) break;
      continue;
    }
    gives_up = fabric::kNever;
    if (most_workers_ > 1) doorbell.attend(false);  // a worker could use what a ring brings meanwhile
    run_next(lock, true);
    doorbell.attend(true);
  }
  doorbell.attend(false);
  has_helper_ = false;
  if (doorbell.rings() != scanned_rings_) scan();
  summon_worker();
}

void Scheduler::run_next(std::unique_lock<std::mutex>& lock, bool as_helper) {
  Fiber* fiber = runnable_.front();
  runnable_.pop_front();
  runnable_count_ = runnable_.size();
  running_.push_back(fiber);
  running_count_ = static_cast<int>(running_.size());
  if (as_helper) helpers_fiber_ = fiber;
  lock.unlock();
  const Fiber::State state = fiber->run();
  lock.lock();
  std::erase(running_, fiber);
  running_count_ = static_cast<int>(running_.size());
  if (as_helper) helpers_fiber_ = nullptr;
  note_action(*fiber);
  if (fiber->team() != nullptr && !channel_ && state != Fiber::State::Runnable) wake_team(fiber->team());
  if (state == Fiber::State::Finished) {
    delete fiber;
  } else if (state == Fiber::State::Parked) {
    add_parked(*fiber);
  } else {
    scan();  // so that whoever it made way for is ahead of it
    make_runnable(*fiber);
  }
}

/// One of its members goes next, but now and then it does not, so that a team cannot keep a thread for ever.
void Scheduler::wake_team(const void* team) {
  constexpr std::uint32_t kMostHandovers = 1024;
  for (std::size_t index = parked_.size(); index-- > 0;) {
    if (parked_[index]->team() != team || !can_go_on(*parked_[index])) continue;
    Fiber& member = *static_cast<Fiber*>(parked_[index]);
    remove_parked(index);
    enqueue(member);
  }
  if (running_count_ + 1 < most_workers_) summon_worker();  // this thread takes one itself
  if (++handovers_ % kMostHandovers == 0) return;
  const auto first_block = std::ranges::find_if_not(runnable_, &Fiber::is_urgent);
  const auto member = std::ranges::find(first_block, runnable_.end(), team, &Fiber::team);
  if (member != runnable_.end()) std::rotate(first_block, member, std::next(member));
}

void Scheduler::note_action() {
  has_acted_ = true;
  note_silent_store();
}

void Scheduler::note_action(const Actor& actor) {
  has_acted_ = true;
  if (actor.id().kind < events::ActorKind::Cube) note_silent_store();
}

void Scheduler::add_parked(Actor& actor) {
  parked_.push_back(&actor);
  if (actor.wait_->is_on_memory) ++member().memory_waiters;
  // What it waits for may have come while it was on its way here.
  if (!actor.wants_turn_ && can_go_on(actor)) wake(parked_.size() - 1);
}

void Scheduler::remove_parked(std::size_t index) {
  if (parked_[index]->wait_->is_on_memory) --member().memory_waiters;
  if (is_host(parked_[index])) {
    move_thread(static_cast<HostThread*>(parked_[index])->thread(), quiet_threads_, woken_hosts_);
    are_all_threads_quiet_ = false;
  }
  note_action(*parked_[index]);
  parked_.erase(parked_.begin() + static_cast<std::ptrdiff_t>(index));
  member().idle_at = 0;
}

void Scheduler::wake(std::size_t index) {
  Actor& actor = *parked_[index];
  remove_parked(index);
  actor.resume();
}

void Scheduler::park_host(HostThread& host) {
  std::unique_lock lock(mutex_);
  if (workers_ == 0) start_worker();  // someone has to answer the doorbell
  move_thread(host.thread(), woken_hosts_, quiet_threads_);
  a_host_polls_ = host.wait_->is_poll;
  note_action();
  add_parked(host);
  const std::optional<events::ActorId> stream = host.wait_->stream;
  if (stream && !channel_ && !has_helper_ && !job()->is_networked) {  // its yielding would slow the network's thread
    const bool is_prompt = Clock::now() - stream_started_ < kPromptWait;
    prompt_waits_ = is_prompt ? std::min(prompt_waits_ + 1, kPromptWaitsForTrust) : 0;
    if (has_room_for_worker()) help(host, *stream, lock);
    if (host.is_resumed()) return;
  }
  if (!runnable_.empty() && !stream) prompt_waits_ = 0;
  settle();
}

void Scheduler::withdraw_host(Actor& host) {
  const std::lock_guard guard(mutex_);
  remove_parked(std::ranges::find(parked_, &host) - parked_.begin());
}

void Scheduler::reconsider() {
  const std::lock_guard guard(mutex_);
  woken_hosts_.clear();
  are_all_threads_quiet_ = false;
  if (!runnable_.empty() && !has_helper_ && Clock::now() - stream_started_ > kPromptWait) prompt_waits_ = 0;
  settle();
}

void Scheduler::note_deadline() {
  {
    const std::lock_guard guard(mutex_);
    note_action();  // turns are asked for once in an epoch
  }
  reconsider();
}

void Scheduler::abandon_blocks(bool abandons) {
  {
    const std::lock_guard guard(mutex_);
    abandons_blocks_ = abandons;
    note_action();  // turns are asked for once in an epoch, and these blocks now want theirs
  }
  poke();
}

bool Scheduler::can_go_on(const Actor& actor) const {
  const Wait& wait = *actor.wait_;
  if (abandons_blocks() && actor.id().kind >= events::ActorKind::Cube) return true;
  if (holds_polls_ && wait.is_poll) return wait.is_over();
  return wait.is_over() || (wait.is_poll && job()->poll_round != actor.poll_round_) ||
         (wait.deadline != fabric::kNever && Clock::now() >= wait.deadline);
}

void Scheduler::scan() {
  scanned_rings_ = member().doorbell.rings();
  for (std::size_t index = 0; index < parked_.size();) {
    if (!parked_[index]->wants_turn_ && can_go_on(*parked_[index])) {
      wake(index);
    } else {
      ++index;
    }
  }
}

/// A member is idle in an epoch only if it looked at its waits after that epoch began, and every member moves the
/// epoch after its last write. So if all are idle in one epoch, nobody has missed anything.
void Scheduler::settle() {
  summon_worker();  // for a stream that was left to a host that has not come
  const auto is_at_rest = [this] { return running_.empty() && runnable_.empty(); };
  if (is_at_rest() && std::exchange(has_acted_, false))
    has_acted_silently_.exchange(false) ? job().note_silent_change() : ++job()->epoch;
  const std::uint64_t epoch = job()->epoch;
  const std::uint64_t silent_changes = job()->silent_changes;
  if (channel_) serve_turn();
  const bool is_between_rounds = !channel_ || !channel()->turns.is_round_open();
  scan();
  if (!is_at_rest() || has_acted_ || !is_between_rounds) return;
  if (hosts_are_idle()) {
    declare_idle(epoch, silent_changes);
  } else {
    member().idle_at = 0;
  }
}

void Scheduler::serve_turn() {
  events::TurnBoard& turns = channel()->turns;
  for (auto turn = turns.open_turn(); turn && turn->number != turn_in_use_; turn = turns.open_turn()) {
    const events::TurnBoard::Grant& grant = turn->grant;
    if (grant.slot != slot_) return;
    const auto actor = std::ranges::find_if(
        parked_, [&grant](const Actor* parked) { return parked->wants_turn_ && parked->id() == grant.actor; });
    // An earlier turn of the round may have undone what it waited for.
    if (actor != parked_.end() && can_go_on(**actor)) {
      turn_in_use_ = turn->number;
      wake(actor - parked_.begin());
    } else {
      turns.pass(turn->number, job());
    }
  }
}

void Scheduler::pass_turn() { channel()->turns.pass(channel()->turns.current, job()); }

bool Scheduler::hosts_are_idle() {
  const bool a_host_is_parked = std::ranges::any_of(parked_, is_host);
  HostActivity activity = HostActivity::Running;
  if (woken_hosts_.empty() && (a_host_is_parked || channel_)) {
    // Only a host starts threads, so this holds until one is woken.
    are_all_threads_quiet_ = are_all_threads_quiet_ || are_the_only_threads(quiet_threads_);
    activity = are_all_threads_quiet_ ? HostActivity::Waiting : activity_of_other_threads(quiet_threads_, mutex_);
  }
  member().hosts_wait = activity == HostActivity::Waiting;
  if (activity != HostActivity::Blocked || !channel_) {
    hosts_blocked_since_ = fabric::kNever;
    return activity == HostActivity::Waiting;
  }
  hosts_blocked_since_ = std::min(hosts_blocked_since_, Clock::now());
  return Clock::now() - hosts_blocked_since_ > kBlockedHostPatience;
}

void Scheduler::declare_idle(std::uint64_t epoch, std::uint64_t silent_changes) {
  fabric::Member& self = member();
  if (self.idle_at != epoch) {
    const auto is_timed = [](const Actor* actor) {
      return !actor->wait_->is_poll && actor->wait_->deadline != fabric::kNever;
    };
    self.has_pollers = std::ranges::any_of(parked_, [](const Actor* actor) { return actor->wait_->is_poll; });
    self.may_wake_itself = !self.hosts_wait || std::ranges::any_of(parked_, is_timed);
    if (channel_ && list_turn_requests()) self.may_wake_itself = true;
    // Cores ring for what other cores wait for, but not for what a host polls.
    const auto is_polling_host = [](const Actor* actor) { return is_host(actor) && actor->wait_->is_poll; };
    const bool is_rung = job()->is_timed && self.hosts_wait && std::ranges::none_of(parked_, is_polling_host);
    self.silent_changes_seen = is_rung ? silent_changes : 0;
    self.rings_seen = scanned_rings_.load();
    self.idle_at = epoch;
  }
  if (!job().is_quiet(epoch)) return;
  std::uint64_t earlier = job()->quiet_at;
  if (earlier >= epoch || !job()->quiet_at.compare_exchange_strong(earlier, epoch)) return;
  if (job()->is_timed) {
    job()->launcher_bell.ring();
  } else if (channel_ ? !events::open_round(channel()->turns, job(), epoch) : !job()->is_networked) {
    job().release_pollers();
  }
}

bool Scheduler::list_turn_requests() {
  events::TurnBoard::Requests& requests = channel()->turns.requests[slot_];
  std::uint32_t count = 0;
  for (const Actor* actor : parked_) {
    if (!actor->wants_turn_ || !can_go_on(*actor) || count == requests.actors.size()) continue;
    requests.actors[count++] = {actor->id(), actor->wait_->precedence};
  }
  requests.count = count;
  return count > 0;
}

bool Scheduler::send_block_to_debugger(int rank) {
  const std::lock_guard guard(mutex_);
  const auto is_other = [rank](const Actor* actor) {
    return actor->id().kind < events::ActorKind::Cube || actor->rank() != rank;
  };
  const auto first = std::ranges::min_element(
      parked_, {}, [&](const Actor* actor) { return std::pair(is_other(actor), actor->id()); });
  if (first == parked_.end() || is_other(*first)) return false;
  (*first)->is_wanted_by_debugger_ = true;
  wake(first - parked_.begin());
  return true;
}

std::vector<Listing> Scheduler::list_actors() {
  std::unique_lock lock(mutex_);
  // A polling host says what it polls for only while it is parked, so it is caught at its next poll.
  holds_polls_ = a_host_polls_;
  const Clock::time_point deadline = Clock::now() + kPollingHostPatience;
  while (holds_polls_ && std::ranges::none_of(parked_, is_host) && Clock::now() < deadline) {
    lock.unlock();
    std::this_thread::sleep_for(1ms);
    lock.lock();
  }
  holds_polls_ = false;
  std::vector<Listing> listings;
  const auto list = [&listings](const Actor& actor, std::string activity, const void* site) {
    if (activity.empty()) return;
    listings.push_back({actor.id(), actor.rank(), actor.name(), std::move(activity), site, actor.script_site()});
  };
  for (const Actor* actor : parked_) {
    if (actor->wait_->describe) list(*actor, actor->wait_->describe() + actor->describe_backlog(), actor->wait_->site);
  }
  for (const Fiber* fiber : running_) list(*fiber, fiber->describe_running(), fiber->last_site());
  for (const Fiber* fiber : runnable_) list(*fiber, fiber->describe_running(), fiber->last_site());
  return listings;
}

Scheduler::Pulse Scheduler::take_pulse() {
  const std::lock_guard guard(mutex_);
  const auto progresses = [](const Fiber* fiber) { return fiber->makes_progress(); };
  const auto polls = [](const Actor* actor) { return actor->wait_->is_poll; };
  const bool has_progressed = made_progress_.exchange(false) || std::ranges::any_of(running_, progresses);
  if (!std::ranges::any_of(parked_, is_host)) member().hosts_wait = false;
  return {has_progressed, std::ranges::any_of(parked_, polls) || !std::ranges::all_of(running_, progresses)};
}

}  // namespace tilepod::runtime
