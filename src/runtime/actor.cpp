#include "runtime/actor.hpp"

#include <execinfo.h>

#include <cstring>

#include "events/mix.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/supervision.hpp"

namespace tilepod::runtime {
namespace {

std::mutex only_asker;  // a process has room for one answer

}  // namespace

Actor::Actor(Scheduler& scheduler, events::ActorId id)
    : scheduler_(scheduler),
      id_(id),
      is_observed_(scheduler.channel() != nullptr),
      is_checked_(scheduler.job()->is_checked),
      is_timed_(scheduler.job()->is_timed),
      is_reordered_(scheduler.job()->is_reordered) {}

void Actor::log(const events::Event& event) {
  if (is_reordered_) return;
  words_left_ = 0;
  if (callers_left_ > 0) [[unlikely]]
    log_callers(event);
  if (unread_store_ != nullptr) {
    // For a copy of a struct, g++ calls the store's hook and then the load's, and only then copies.
    const auto* load = std::get_if<events::ScalarAccess>(&event);
    if (load != nullptr && load->use == events::Use::Read && unread_store_at_ + 1 == log_.size())
      return log_.push_back(event);
    read_stored_value();
  }
  // A step stays with its operands, for emit_before_step.
  constexpr std::size_t kFull = events::EventRing::kMaxBatch - 16;
  const bool is_operand =
      std::holds_alternative<events::Access>(event) || std::holds_alternative<events::Matrix>(event);
  if (log_.size() >= kFull && !is_operand) flush_events();
  log_.push_back(event);
}

void Actor::log_callers(const events::Event& event) {
  constexpr int kMostFrames = 24;
  const auto* call = std::get_if<events::Call>(&event);
  const auto* access = std::get_if<events::ScalarAccess>(&event);
  const std::uintptr_t site = call != nullptr ? call->site : access != nullptr ? access->site : 0;
  if (site == 0 || (std::exchange(last_traced_site_, site) == site && call == nullptr)) return;
  --callers_left_;
  std::array<void*, kMostFrames> frames{};
  const std::span found(frames.data(), backtrace(frames.data(), kMostFrames));
  const auto own = std::ranges::find(found, reinterpret_cast<void*>(site));
  for (const void* caller : std::span(own == found.end() ? own : own + 1, found.end()))
    log_.emplace_back(events::LaunchSite{isa::address_of(caller)});
}

void Actor::emit_before_step(const events::Event& event) {
  if (is_reordered_) return;
  read_stored_value();
  words_left_ = 0;
  const auto step = std::find_if(log_.rbegin(), log_.rend(),
                                 [](const events::Event& one) { return std::holds_alternative<events::Step>(one); });
  log_.insert(step == log_.rend() ? log_.end() : std::prev(step.base()), event);
}

void Actor::emit_text(std::string_view text) {
  if (!is_observed_) return;
  for (const events::Event& piece : events::text_events(text)) log(piece);
}

void Actor::emit_problem(const events::Call& call, const events::Violation& violation, events::Severity severity,
                         isa::Pipe pipe) {
  emit_text(violation.message() + violation.cure);
  emit(events::Problem{call, violation.kind, severity, pipe, static_cast<std::uint32_t>(violation.cure.size())});
  if (severity == events::Severity::Fatal) flush_events();
}

void Actor::emit_store(const events::ScalarAccess& store, const void* address) {
  log(store);
  if (!is_checked_ || store.bytes > std::int64_t{sizeof store.digest}) return;
  unread_store_at_ = log_.size() - 1;
  // The value is read back later, so no other store may come in between. After a long wait it stays unknown.
  std::atomic<bool>& is_taken = claim_on_word_of(store);
  const auto take = [&is_taken] { return !is_taken.exchange(true, std::memory_order_acquire); };
  if (take() || fabric::yield_until(fabric::Clock::now() + std::chrono::seconds(1), take)) unread_store_ = address;
}

std::atomic<bool>& Actor::claim_on_word_of(const events::ScalarAccess& store) const {
  auto& claims = scheduler_.channel()->has_unread_store;
  return claims[static_cast<std::size_t>(store.offset) / sizeof store.digest % claims.size()];
}

void Actor::read_stored_value() {
  if (unread_store_ == nullptr) return;
  auto& store = std::get<events::ScalarAccess>(log_[unread_store_at_]);
  std::uint64_t value = 0;
  std::memcpy(&value, std::exchange(unread_store_, nullptr), store.bytes);
  store.digest = events::key_of(value);
  claim_on_word_of(store).store(false, std::memory_order_release);
}

void Actor::flush_events() {
  if (log_.empty()) return;
  read_stored_value();
  const auto name = [this](std::uintptr_t& site) {
    site = scheduler_.channel()->sites.site_of(site, scheduler_.job()->launcher_bell);
  };
  for (events::Event& event : log_) {
    if (auto* form = std::get_if<events::OpForm>(&event)) name(form->site);
    if (auto* call = std::get_if<events::Call>(&event)) name(call->site);
    if (auto* access = std::get_if<events::ScalarAccess>(&event)) name(access->site);
    if (auto* from = std::get_if<events::LaunchSite>(&event)) name(from->site);
    if (auto* problem = std::get_if<events::Problem>(&event)) name(problem->call.site);
  }
  scheduler_.channel()->ring.write_all(id_, log_, scheduler_.job()->launcher_bell);
  log_.clear();
  words_left_ = 0;
}

void Actor::log_form(const events::OpForm& form) {
  words_left_ = 0;
  log_.emplace_back(form);
}

[[gnu::noinline]] void Actor::begin_words(bool may_flush) {
  if (may_flush && log_.size() >= events::EventRing::kMaxBatch) flush_events();
  auto& words = std::get<events::PackedOps>(log_.emplace_back(std::in_place_type<events::PackedOps>)).words;
  words_end_ = words.data() + words.size();
  words_left_ = words.size();
}

template <typename Read>
auto Actor::ask(const events::Event& question, Read read) {
  const std::lock_guard guard(only_asker);
  events::Answer& answer = scheduler_.channel()->answers[scheduler_.slot()];
  const std::uint32_t answers = answer.is_given.rings();
  log(question);
  flush_events();
  scheduler_.job()->launcher_bell.ring();
  while (answer.is_given.rings() == answers) answer.is_given.sleep_briefly(answers);
  return read(answer);
}

std::int64_t Actor::ask_clock(bool follows_other_hosts) {
  return ask(events::ClockRead{scheduler_.slot(), follows_other_hosts},
             [](const events::Answer& answer) { return answer.nanoseconds; });
}

std::string Actor::ask_new_errors() {
  return ask(events::FindingsRequest{scheduler_.slot()},
             [](const events::Answer& answer) { return answer.findings.str(); });
}

void Actor::await(const Wait& wait) {
  if (is_observed_) {
    if (has_turn_ && keeps_turns_ && wait.is_over()) return;
    if (has_turn_) pass_turn();
    park(wait, true);
    has_turn_ = true;
    has_stored_since_turn_ = false;
    log(events::Turn{scheduler_.channel()->turns.current});
  } else if (!wait.is_over()) {
    park(wait, false);
  }
  if (scheduler_.abandons_blocks()) give_up();
}

void Actor::park(const Wait& wait, bool wants_turn) {
  before_parking();
  flush_events();
  wait_ = &wait;
  wants_turn_ = wants_turn;
  poll_round_ = scheduler_.job()->poll_round;
  suspend();
  if (is_wanted_by_debugger_) hold_for_debugger();
}

void Actor::pass_turn() {
  before_passing_turn();
  flush_events();
  has_turn_ = false;
  scheduler_.pass_turn();
}

void Actor::let_polls_go_first(events::Precedence write) {
  if (has_stored_since_turn_) return;
  take_turn(write);
  end_turn();
  has_stored_since_turn_ = true;
}

void Actor::let_round_end() {
  if (!is_observed_) return;
  // No further round can open while this actor runs.
  const events::TurnBoard& turns = scheduler_.channel()->turns;
  if (turns.is_round_open()) park({[&turns] { return !turns.is_round_open(); }}, false);
}

}  // namespace tilepod::runtime
