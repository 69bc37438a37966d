#include "machine/non_finite.hpp"

#include "machine/value_checks.hpp"
#include "report/source_lines.hpp"

namespace tilepod::machine {

void NonFiniteWatch::arm(Kind kind) {
  is_armed_ = true;
  own_ = {core_.instruction(), core_.last_site(), kind};
}

void NonFiniteWatch::follow(Use use, const Region& region) {
  if (region.space != Space::Ub || region.core != isa::kOwnCore) return;
  const auto overlaps = [&region](const Region& other) { return other.overlaps(region); };
  if (use == Use::Read) {
    for (const Source& source : sources_) {
      if (!inherited_ && source.span.overlaps(region.span())) inherited_ = source.origin;
    }
    if (is_armed_) unscanned_reads_.push_back(region);
  } else if (std::ranges::none_of(writes_,
                                  [&](const Region& known) { return known.span().begin == region.span().begin; })) {
    writes_.push_back(region);
  }
  // A source that is about to be overwritten cannot be looked at later.
  std::erase_if(unscanned_reads_, [&](const Region& read) {
    const bool is_lost =
        use == Use::Read ? &read == &unscanned_reads_.back() && std::ranges::any_of(writes_, overlaps) : overlaps(read);
    if (is_lost) is_armed_ = is_armed_ && is_finite(read);
    return is_lost;
  });
}

void NonFiniteWatch::settle() {
  constexpr std::size_t kMostSources = 64;
  for (const Region& written : writes_) {
    const Region::Span span = written.span();
    std::erase_if(sources_,
                  [span](const Source& old) { return span.begin <= old.span.begin && old.span.end <= span.end; });
    if ((!is_armed_ && !inherited_) || is_finite(written) || sources_.size() == kMostSources) continue;
    if (is_armed_ && std::ranges::all_of(unscanned_reads_, is_finite)) {
      sources_.push_back({span, own_});
    } else if (inherited_) {
      sources_.push_back({span, *inherited_});
    }
  }
  is_armed_ = false;
  inherited_.reset();
  unscanned_reads_.clear();
  writes_.clear();
}

void NonFiniteWatch::check_store(const Region& src) {
  if (!inherited_ || is_finite(src)) return;
  const bool has_nan = holds_nan(src);
  const bool is_exact = inherited_->kind == Kind::WithPole && !has_nan;
  core_.emit_problem(
      {inherited_->instruction, inherited_->site},
      {Fault::Overflow,
       fmt::format("{} turns finite values into Inf or NaN, and {} at {} stores {}", inherited_->instruction,
                   core_.instruction(), report::line_of_call(core_.last_site()), has_nan ? "NaN" : "Inf"),
       inherited_->kind == Kind::WithPole
           ? "keep its operand away from 0 and in its domain, or leave those elements out"
           : "limit or scale its operands first, or compute in a wider type"},
      is_exact ? Severity::Warning : Severity::Error, Pipe::V);
}

}  // namespace tilepod::machine
