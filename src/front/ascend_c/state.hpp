// What a core keeps for Ascend C.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>

#include "ascend_c/entries/buffers.hpp"
#include "front/ascend_c/compiler_flags.hpp"

namespace tilepod::ascend_c {

using isa::Pipe;
using isa::Register;
using isa::Space;
using machine::Core;
using machine::Fault;
using machine::Region;
using machine::Severity;
using machine::Use;

/// A flag that has been set, and whose id is taken until somebody waits for it.
struct PendingEvent {
  HardEvent event = HardEvent::MAX;
  int id = 0;
};

struct Buffer {
  enum class Stage : std::uint8_t { New, Allocated, Freed };

  bool is_idle() const { return stage != Stage::Allocated; }

  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
  TPosition position = TPosition::MAX;
  Stage stage = Stage::New;
  std::int32_t tag = 0;
  PendingEvent emptied = {};
  const void* freed_at = nullptr;

  // The first buffer of a queue holds the queue.
  int buffers = 0;
  int next = 0;
  boost::container::small_vector<std::pair<std::uint16_t, PendingEvent>, 2> queued = {};
};

struct PipeState {
  std::uint32_t number = 0;
  bool is_live = false;
  std::size_t first_buffer = 0;
  int counted_buffers = 0;
  std::array<std::uint32_t, static_cast<int>(Space::Global) + 1> reserved{};
  std::array<std::uint8_t, 256> taken_ids{};  // a bit for each, by HardEvent
};

class State : public machine::LanguageState {
 public:
  explicit State(Core& core);

  static State& of(Core& core) { return core.state_of<State>(machine::Language::AscendC); }

  /// Null unless the number is that of one of TPipe's.
  Buffer* find(std::uint16_t number) {
    return std::size_t(number - kFirstBuffer) < buffers.size() ? &buffers[number - kFirstBuffer] : nullptr;
  }

  // For an observed job.
  void begin_call(std::initializer_list<Tensor> operands);
  void add_operand(const Tensor& tensor) { operands_.push_back(tensor); }
  void note_element(Tensor tensor, Use use, Region::Span span);
  void note_barrier(Pipe pipe);
  bool synchronises_itself() const { return flags_.has_value(); }

  PipeState pipe;
  /// Tensors may outlive their pipe, so its buffers stay.
  std::vector<Buffer> buffers;
  std::vector<AscendC::ShapeInfo> shapes;
  std::map<const void*, std::vector<std::max_align_t>> variables;
  Workspaces workspaces;
  std::array<void*, 2> hccl_contexts{};  // those that the kernel has set
  std::int32_t tag_of_others = 0;
  std::uint64_t nowhere = 0;  // where a cube core finds the elements of UB

 private:
  void note_step(Pipe pipe) override;
  void note_access(Use use, const Region& region) override;
  void check_is_allocated(const Tensor& tensor);
  void check_bounds(const Tensor& tensor, Use use, std::int64_t end);

  Core& core_;
  std::optional<CompilerFlags> flags_;
  const void* site_ = nullptr;  // of the latest call on tensors
  boost::container::static_vector<Tensor, 12> operands_;
};

}  // namespace tilepod::ascend_c
