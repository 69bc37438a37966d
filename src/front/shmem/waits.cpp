// Comparing words that peers write, once or until they pass.
#include <bit>

#include "front/shmem/operations.hpp"
#include "machine/operands.hpp"
#include "machine/scalar_unit.hpp"
#include "machine/signals.hpp"
#include "runtime/addresses.hpp"

namespace tilepod::shmem {
namespace {

isa::Comparison checked_comparison(const Call& call, int comparison) {
  if (comparison < ACLSHMEM_CMP_EQ || comparison > ACLSHMEM_CMP_LE)
    call.core.fail("{} is no ACLSHMEM_CMP_ value", comparison);
  return static_cast<isa::Comparison>(comparison);
}

isa::TestSignals test_of(const void* word, isa::Comparison comparison, std::uint64_t bits, bool waits) {
  return {
      static_cast<const std::int32_t*>(word), {1, 1, 1, 1, 1}, {}, comparison, static_cast<std::int32_t>(bits), waits};
}

void await_word(const Call& call, const void* word, isa::Comparison comparison, std::uint64_t bits) {
  Core& core = call.core;
  const isa::TestSignals wait = test_of(word, comparison, bits, true);
  const fabric::Buffer* heap =
      comparison == isa::Comparison::Eq ? machine::check_global(core, word, sizeof wait.value, Use::Read) : nullptr;
  const ReplacedSignals* replaced = call.replaced_signals(heap);
  const auto read = [&] { return __atomic_load_n(wait.signals, __ATOMIC_ACQUIRE); };
  if (replaced == nullptr || read() == wait.value) return void(call.issue(wait));
  // The earliest that the core could have been here.
  const auto since =
      core.has_waited_since_barrier ? fabric::Clock::now() : std::max(core.grid().started, core.grid().last_met.load());
  core.note_wait();
  heap->watch(word, sizeof wait.value, core.scheduler().slot());
  machine::await_memory(
      core, [&] { return read() == wait.value || replaced->has_held(heap->offset_of(word), wait.value, since); },
      [&] {
        return fmt::format("waits in {}: {}", core.instruction(),
                           runtime::describe_signal(core.memory(), word, comparison, wait.value, read()));
      });
}

/// An entry of one of the call's own arrays, which may lie anywhere.
std::uint64_t load_entry(Core& core, const void* array, std::size_t index, std::size_t bytes) {
  const void* entry = static_cast<const std::byte*>(array) + index * bytes;
  if (core.memory().contains(entry)) machine::check_global(core, entry, bytes, Use::Read);
  machine::access_any(core, entry, bytes, Use::Read, events::ScalarPath::Plain, core.last_site());
  return runtime::PollSet::read(entry, bytes);
}

class Words {
 public:
  struct Word {
    std::size_t index;
    const std::byte* address;
    std::uint64_t expected;
    const fabric::Buffer* buffer;
  };

  Words(const Call& call, const Condition& condition)
      : call_(call),
        element_(condition.element),
        bytes_(size_of(element_)),
        comparison_(checked_comparison(call, condition.comparison)) {
    const char* name = call.core.instruction();
    for (std::size_t index = 0; index < condition.count; ++index) {
      if (condition.left_out != nullptr && load_entry(call.core, condition.left_out, index, sizeof(int)) != 0) continue;
      const std::byte* address = static_cast<const std::byte*>(condition.words) + index * bytes_;
      all.push_back(
          {index, address,
           condition.values != nullptr ? load_entry(call.core, condition.values, index, bytes_) : condition.bits,
           machine::check_global(call.core, address, bytes_, Use::Read)});
    }
    Core::calling(name, call.core.last_site());  // a load that is taken for a poll has renamed the call
  }

  /// Reads past the cache. What passes orders the core after its writer.
  bool test(const Word& word) const {
    if (element_ == ElementType::I32) return call_.issue(test_of(word.address, comparison_, word.expected, false));
    const char* name = call_.core.instruction();
    call_.issue(isa::CleanCache{word.address, false});
    const std::uint64_t bits = call_.issue(isa::LoadWord{word.address, bytes_});
    Core::calling(name, call_.core.last_site());
    return passes(word, bits);
  }

  void await(const Word& word) const {
    if (element_ == ElementType::I32) return await_word(call_, word.address, comparison_, word.expected);
    while (!test(word)) await_any({&word, 1});
  }

  /// It may return early. Words on other hosts are polled.
  void await_any(std::span<const Word> words) const {
    Core& core = call_.core;
    if (std::ranges::any_of(words, fabric::is_remote, &Word::buffer)) return;
    for (const Word& word : words) {
      if (word.buffer != nullptr) word.buffer->watch(word.address, bytes_, core.scheduler().slot());
    }
    const auto has_passed = [this](const Word& word) {
      return passes(word, runtime::PollSet::read(word.address, bytes_));
    };
    machine::await_memory(
        core, [&] { return std::ranges::any_of(words, has_passed); }, [&] { return describe(words); });
  }

  std::vector<Word> all;

 private:
  template <typename Visit>
  auto as_number(Visit visit) const {
    const int unused_bits = 64 - 8 * static_cast<int>(bytes_);
    if (element_ == ElementType::F32)
      return visit([](std::uint64_t bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); });
    if (element_ == ElementType::I8 || element_ == ElementType::I16 || element_ == ElementType::I32 ||
        element_ == ElementType::I64)
      return visit([=](std::uint64_t bits) { return static_cast<std::int64_t>(bits << unused_bits) >> unused_bits; });
    return visit([](std::uint64_t bits) { return bits; });
  }

  bool passes(const Word& word, std::uint64_t bits) const {
    return as_number([&](auto number) { return isa::compares(number(bits), comparison_, number(word.expected)); });
  }

  std::string describe(std::span<const Word> words) const {
    const Word& first = words.front();
    return as_number([&](auto number) {
      return fmt::format("waits in {}{}: expected {} {}, actual {}, at {}", call_.core.instruction(),
                         words.size() > 1 ? fmt::format(" for one of {} words", words.size()) : "",
                         name_of(comparison_), number(first.expected),
                         number(runtime::PollSet::read(first.address, bytes_)),
                         runtime::describe_address(call_.core.memory(), first.address));
    });
  }

  const Call& call_;
  ElementType element_;
  std::size_t bytes_;
  isa::Comparison comparison_;
};

void store_index(Core& core, std::size_t* place, std::size_t index) {
  if (place == nullptr || core.memory().contains(place)) machine::check_global(core, place, sizeof index, Use::Write);
  machine::access_any(core, place, sizeof index, Use::Write, events::ScalarPath::Plain, core.last_site());
  *place = index;
}

}  // namespace

std::int32_t await_signal(const Call& call, const std::int32_t* word, int comparison, std::int32_t value) {
  const isa::Comparison wanted = checked_comparison(call, comparison);
  for (;;) {
    await_word(call, word, wanted, static_cast<std::uint32_t>(value));
    if (wanted == isa::Comparison::Eq) return value;
    const auto seen = static_cast<std::int32_t>(is_remote(call.core.memory().find(word))
                                                    ? call.issue(isa::LoadWord{word, sizeof value})
                                                    : runtime::PollSet::read(word, sizeof value));
    if (isa::compares(seen, wanted, value)) return seen;
  }
}

std::size_t compare(const Call& call, const Condition& condition, bool waits) {
  const Words words(call, condition);
  if (condition.needs == Condition::Needs::All) {
    return std::ranges::all_of(
               words.all, [&](const Words::Word& word) { return waits ? (words.await(word), true) : words.test(word); })
               ? 1
               : 0;
  }
  for (std::size_t passed = 0;; words.await_any(words.all)) {
    for (const Words::Word& word : words.all) {
      if (!words.test(word)) continue;
      if (condition.needs == Condition::Needs::Any) return word.index;
      store_index(call.core, condition.indices + passed++, word.index);
    }
    if (passed > 0 || !waits || words.all.empty()) return condition.needs == Condition::Needs::Any ? SIZE_MAX : passed;
  }
}

}  // namespace tilepod::shmem
