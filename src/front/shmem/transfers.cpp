// Puts and gets over MTE: into UB and out again, or only one of the two.
#include "front/ascend_c/events.hpp"
#include "front/shmem/operations.hpp"

namespace tilepod::shmem {
namespace {

using isa::kBlockBytes;

/// A transfer between two addresses, in bytes.
class Move {
 public:
  Move(const Call& call, const Transfer& data)
      : call_(call),
        element_(size_of(data.element) == data.element_bytes ? data.element : ElementType::U8),
        element_bytes_(data.element_bytes),
        kind_(data.shape.kind),
        dst_(static_cast<std::byte*>(
            data.direction == Direction::Put ? call.on_rank(data.dst, data.pe, "the destination") : data.dst)),
        src_(static_cast<const std::byte*>(
            data.direction == Direction::Get ? call.on_rank(data.src, data.pe, "the source") : data.src)),
        rows_(static_cast<std::int64_t>(data.shape.rows)),
        row_bytes_(static_cast<std::int64_t>(data.shape.length) * element_bytes_),
        dst_pitch_(data.shape.dst_pitch * element_bytes_),
        src_pitch_(data.shape.src_pitch * element_bytes_) {
    constexpr std::uint64_t kMostElements = std::uint64_t{1} << 40;
    if (std::max(data.shape.rows, data.shape.length) > kMostElements)
      call.core.fail("the count is {}", static_cast<std::int64_t>(std::max(data.shape.rows, data.shape.length)));
    if (rows_ > 1 && std::min(dst_pitch_, src_pitch_) < row_bytes_) {
      call.core.fail("its rows have {} elements, but lie {} apart in the destination and {} in the source",
                     data.shape.length, data.shape.dst_pitch, data.shape.src_pitch);
    }
  }

  void between_ub_and_global() const {
    const bool loads = is_in_ub(call_.core, dst_);
    const std::int64_t in_ub = loads ? dst_pitch_ : src_pitch_;
    if (rows_ > 1 && in_ub % kBlockBytes != 0) {
      call_.core.violate({Fault::Misaligned,
                          fmt::format("its rows lie {} bytes apart in UB, which is no multiple of 32", in_ub),
                          "round the leading dimension up"});
    }
    const std::int64_t gap = rows_ > 1 ? (in_ub - row_bytes_) / kBlockBytes : 0;
    loads ? load(dst_, gap, src_, rows_, row_bytes_) : store(dst_, src_, gap, rows_, row_bytes_);
  }

  void through(const Scratch& staging, bool is_borrowed) const {
    call_.check(staging);
    if (kind_ == Shape::Kind::Rows) return stage_all_rows(staging, is_borrowed);
    const bool is_contiguous = kind_ == Shape::Kind::Contiguous;
    constexpr std::int64_t kMostRows = 4095;
    const std::int64_t room =
        is_contiguous ? staging.bytes / element_bytes_ : std::min(staging.bytes / kBlockBytes, kMostRows);
    if (room == 0) {
      call_.core.fail({Fault::Misuse,
                       fmt::format("its staging buffer has {} bytes, which hold no element", staging.bytes),
                       "give the buffer's size in bytes, or the tensor a length"});
    }
    const std::int64_t count = is_contiguous ? row_bytes_ / element_bytes_ : rows_;
    if (is_contiguous && count > room && !call_.core.is_observed() && copy_directly(staging, room * element_bytes_))
      return;
    for (std::int64_t done = 0; done < count; done += room) {
      if (done > 0) isa::order(call_.core, Pipe::Mte3, Pipe::Mte2, static_cast<int>(staging.sync_id));
      const std::int64_t part = std::min(room, count - done);
      is_contiguous ? pass(staging, is_borrowed && done == 0, dst_ + done * element_bytes_,
                           src_ + done * element_bytes_, 1, part * element_bytes_)
                    : pass(staging, is_borrowed && done == 0, dst_ + done * dst_pitch_, src_ + done * src_pitch_, part,
                           row_bytes_);
    }
  }

 private:
  void load(const void* ub, std::int64_t gap, const std::byte* src, std::int64_t rows, std::int64_t bytes) const {
    intrinsics::load_bytes(call_, element_, {Space::Ub, ub, gap},
                           {Space::Global, src, rows > 1 ? src_pitch_ - bytes : 0}, rows, bytes, 0, 0);
  }

  void store(std::byte* dst, const void* ub, std::int64_t gap, std::int64_t rows, std::int64_t bytes) const {
    intrinsics::store_bytes(call_, element_, {Space::Global, dst, rows > 1 ? dst_pitch_ - bytes : 0},
                            {Space::Ub, ub, gap}, rows, bytes, 0, 0);
  }

  void pass(const Scratch& staging, bool is_borrowed, std::byte* dst, const std::byte* src, std::int64_t rows,
            std::int64_t bytes) const {
    if (is_borrowed) call_.note_borrowed(staging.data, rows * isa::round_up(bytes, kBlockBytes));
    load(staging.data, 0, src, rows, bytes);
    isa::order(call_.core, Pipe::Mte2, Pipe::Mte3, static_cast<int>(staging.sync_id));
    store(dst, staging.data, 0, rows, bytes);
  }

  void stage_all_rows(const Scratch& staging, bool is_borrowed) const {
    const std::int64_t needed = rows_ * isa::round_up(row_bytes_, kBlockBytes);
    // Programs make tensors by hand and leave their length at 0.
    if (staging.bytes > 0 && needed > isa::round_up(staging.bytes, kBlockBytes)) {
      call_.core.report({Fault::OutOfBounds,
                         fmt::format("{} stages all {} rows at once, in {} bytes, but its buffer has {}",
                                     call_.core.instruction(), rows_, needed, staging.bytes),
                         "move fewer rows in a call, or give it a larger buffer"});
    }
    pass(staging, is_borrowed, dst_, src_, rows_, row_bytes_);
  }

  /// Staging costs a second copy. Nobody can tell the difference unless the two sides overlap.
  bool copy_directly(const Scratch& staging, std::int64_t chunk) const {
    if (dst_ < src_ + row_bytes_ && src_ < dst_ + row_bytes_) return false;
    const std::int64_t tail = row_bytes_ % chunk;
    load(staging.data, 0, src_ + row_bytes_ - tail - chunk, 1, chunk);
    load(staging.data, 0, src_ + row_bytes_ - tail, 1, tail);
    isa::order(call_.core, Pipe::Mte2, Pipe::Mte3, static_cast<int>(staging.sync_id));
    isa::order(call_.core, Pipe::Mte3, Pipe::Mte2, static_cast<int>(staging.sync_id));
    const auto side = [this](const std::byte* data) {
      return isa::Operand::plain(Space::Global, element_, isa::address_of(data), 0);
    };
    call_.issue(isa::Copy{side(dst_), side(src_), 1, row_bytes_ / bytes_of(element_)});
    return true;
  }

  const Call& call_;
  ElementType element_;
  std::int64_t element_bytes_;
  Shape::Kind kind_;
  std::byte* dst_;
  const std::byte* src_;
  std::int64_t rows_;
  std::int64_t row_bytes_;
  std::int64_t dst_pitch_;
  std::int64_t src_pitch_;
};

bool has_side_in_ub(const Transfer& data) {
  return is_in_ub(*Core::current(), data.direction == Direction::Put ? data.src : data.dst);
}

/// The library's copies are calls of Ascend C, so a cube core skips them, and the compiler puts its flags around them.
void move(const Call& call, const Transfer& data, const Scratch& scratch, bool is_borrowed) {
  Core& core = call.core;
  if (call.is_skipped_by_cube()) return;
  if (data.shape.rows == 0 || data.shape.length == 0) return;
  if (core.is_observed()) {
    const ascend_c::Tensor in_ub{static_cast<std::uint32_t>(isa::address_of(scratch.data)),
                                 scratch.bytes,
                                 AscendC::TPosition::VECCALC,
                                 ElementType::U8,
                                 false,
                                 false,
                                 scratch.buffer};
    ascend_c::State::of(core).begin_call({in_ub});
  }
  const Move bytes(call, data);
  has_side_in_ub(data) ? bytes.between_ub_and_global() : bytes.through(scratch, is_borrowed);
}

}  // namespace

void transfer_on_core(const char* name, const void* site, const Transfer& data, bool waits, const Signal* signal) {
  const Call call(name, site, has_side_in_ub(data) ? Purpose::Shmem : Purpose::ShmemStagedByDefault);
  if ((call.instance().engines & (ACLSHMEM_DATA_OP_MTE | ACLSHMEM_DATA_OP_SDMA)) == 0) {
    call.core.fail({Fault::Misuse, "it would go over RoCE or UDMA, and tilepod has neither engine",
                    "add ACLSHMEM_DATA_OP_MTE to option_attr.data_op_engine_type"});
  }
  move(call, data, State::of(call.core).default_staging(), true);
  if (signal != nullptr) {
    quiet(call);
    send_signal(call, *signal);
  } else if (waits) {
    ascend_c::drain(call.core, isa::Origin::Instruction);
  }
}

void on_vector::transfer_by_mte(const char* name, const Transfer& data, Scratch staging) {
  isa::calling_core(name, TILEPOD_CALLER);  // refuses a host, before has_side_in_ub asks for the core
  move(Call(name, TILEPOD_CALLER, has_side_in_ub(data) ? Purpose::Shmem : Purpose::ShmemStaged), data, staging, false);
}

}  // namespace tilepod::shmem
