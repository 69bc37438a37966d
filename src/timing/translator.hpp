// Adds the events of one core in one launch to its ops.
#pragma once

#include <optional>
#include <unordered_set>

#include "timing/launch.hpp"
#include "timing/names.hpp"

namespace tilepod::timing {

class Translator {
 public:
  Translator(Names& names, CoreTrack& track, LaunchStack stack)
      : names_(names), track_(track), stack_(std::move(stack)) {}

  void take(const events::Event& event);
  void begin_block(double start);
  void end_block();

 private:
  static constexpr std::int64_t kScalarLineBytes = 64;

  struct Form {
    std::uint32_t number = 0;  // in the catalogue
    std::uint32_t buffer = 0;
    bool has_place = false;
    bool may_store_flags = false;
  };
  /// The bytes of a line that the core has stored to.
  struct DirtyLine {
    std::uint32_t buffer;
    std::int64_t first;
    std::int64_t end;

    bool holds(std::uint32_t other, std::int64_t offset) const {
      return other == buffer && offset / kScalarLineBytes == first / kScalarLineBytes;
    }
  };

  void add(Op op);
  void add_word(OpKind kind, std::uint32_t id, std::int64_t offset, int traits = 0, std::int64_t bytes = 1);
  void note_plain_store(const events::ScalarAccess& store);
  void post_flags(const Op& store);
  void spend_later(ScalarWork work);
  void add_unspent_work();

  void on(const events::OpForm& form);
  void on(const events::PackedOps& ops);
  void on(const events::Call& call);
  void on(const events::Access& access);
  void on(const events::ScalarAccess& access);
  void on(const events::LoadedWord& word);
  void on(const events::CacheClean& clean);
  void on(const events::Signal& signal);
  void on(const events::Dma& dma);
  void on(const events::Message& message);
  void on(const events::ClockRead& read);
  void on(const events::BufferUse& use);
  /// The other events take no time of a core's, or come as ops too.
  template <typename Other>
  void on(const Other& /*event*/) {}

  Names& names_;
  CoreTrack& track_;
  LaunchStack stack_;
  std::vector<Form> forms_;  // by the core's own numbers
  std::uint32_t call_site_ = 0;
  std::uint32_t site_ = 0;  // of the call, or of a plain access
  ScalarWork unspent_;      // since the last op
  bool has_cached_accesses_ = false;
  std::unordered_set<std::uint64_t> cached_lines_;
  std::vector<DirtyLine> dirty_lines_;

  std::optional<events::Dma> posted_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> copies_;  // numbers, by queue and handle
  std::uint64_t copies_posted_ = 0;
};

}  // namespace tilepod::timing
