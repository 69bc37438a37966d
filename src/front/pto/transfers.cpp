// TPUT, TGET and the four collectives.
#include "front/pto/load_store.hpp"
#include "front/pto/staged_transfer.hpp"
#include "front/pto/vector/instructions.hpp"

namespace tilepod::front {
namespace {

constexpr std::int64_t kFewestChunksToHalve = 8;
constexpr std::int64_t kMostChunksToHalveInAPut = 16;

bool can_halve(const Staging& staging) {
  const TileRef& tile = staging.tiles[0];
  const TileFormat& format = *tile.format;
  return staging.count == 1 && format.row_major && format.fractal_rows == 0 && tile.valid_rows == format.rows &&
         tile.valid_cols == format.cols && format.rows % 2 == 0;
}

std::vector<TensorRef> members_of(Core& core, const GroupRef& group) {
  if (group.tensors == nullptr || group.size <= 0)
    core.fail("the group has {} tensors", group.tensors ? group.size : 0);
  if (group.root < 0 || group.root >= group.size) {
    core.fail("the root is {}, but the group has ranks 0 to {}", group.root, group.size - 1);
  }
  std::vector<TensorRef> members;
  members.reserve(group.size);
  for (int rank = 0; rank < group.size; ++rank) members.push_back(group.describe(group.tensors, rank));
  const fabric::Buffer* own = core.memory().find(members[group.root].data);
  if (own != nullptr && own->kind == fabric::BufferKind::Window && own->rank != core.rank()) {
    core.report({Fault::Misuse,
                 fmt::format("only the root may call {}: this is rank {}, and the group's root, entry {}, is rank {}",
                             core.instruction(), core.rank(), group.root, own->rank)});
  }
  return members;
}

/// The share of `rank` in a tensor that holds the rows of all ranks, one after the other.
TensorRef share_of(TensorRef all, std::size_t rank, const TensorRef& member) {
  all.data = static_cast<std::byte*>(all.data) + rank * member.shape[3] * all.stride[3] * size_of(all.element);
  return all;
}

void reduce_chunk(Core& core, const GroupRef& group, std::span<const TensorRef> parts, const TileRef& sum,
                  const Staging& staging, simd::BinaryOp op) {
  load_tile(core, sum, parts[group.root]);
  isa::order(core, Pipe::Mte2, group.size == 1 ? Pipe::Mte3 : Pipe::V, 0);
  if (group.size == 1) return;
  const int others = group.size - 1;
  for (int lane = 0; lane < std::min(others, staging.count); ++lane) check_apart(core, sum, staging.tiles[lane]);
  if (others > 1 && staging.count == 2) check_apart(core, staging.tiles[0], staging.tiles[1]);
  const auto receive = [&](int other) {
    load_tile(core, staging.tiles[other % staging.count], parts[other < group.root ? other : other + 1]);
    issue(core, isa::SetFlag{Pipe::Mte2, Pipe::V, 1 + other % staging.count});
  };
  for (int other = 0; other < others; ++other) {
    if (other == 0 || staging.count == 1) receive(other);
    if (staging.count == 2 && other + 1 < others) receive(other + 1);
    issue(core, isa::WaitFlag{Pipe::Mte2, Pipe::V, 1 + other % staging.count});
    combine_tiles(core, op, sum, sum, staging.tiles[other % staging.count]);
    isa::order(core, Pipe::V, Pipe::Mte2, 0);
  }
  isa::order(core, Pipe::V, Pipe::Mte3, 0);
}

}  // namespace

void put(TensorRef dst, TensorRef src, Staging& staging, bool atomic_add) {
  Core& core = Core::begin("TPUT", TILEPOD_CALLER);
  if (atomic_add && isa::atomic_type_of(dst.element) == isa::AtomicType::None) {
    core.fail("an atomic add needs int8_t, int16_t, int32_t, half, bfloat16_t or float, not {}", name_of(dst.element));
  }
  const Chunking chunking(core, src, staging.tiles[0]);
  const std::int64_t chunks = chunking.count();
  const bool halves = can_halve(staging) && chunks >= kFewestChunksToHalve && chunks <= kMostChunksToHalveInAPut;
  StagedTransfer transfer(core, staging, chunking, {atomic_add, chunks > 1, halves});
  transfer.carry({&dst, 1}, src);
  transfer.finish();
}

void get(TensorRef dst, TensorRef src, Staging& staging) {
  Core& core = Core::begin("TGET", TILEPOD_CALLER);
  const Chunking chunking(core, src, staging.tiles[0]);
  StagedTransfer transfer(core, staging, chunking,
                          {false, true, can_halve(staging) && chunking.count() >= kFewestChunksToHalve});
  transfer.carry({&dst, 1}, src);
  transfer.finish();
}

void gather(const GroupRef& group, const TensorRef& dst, Staging& staging) {
  Core& core = Core::begin("TGATHER", TILEPOD_CALLER);
  const std::vector<TensorRef> members = members_of(core, group);
  const Chunking chunking(core, members[0], staging.tiles[0]);
  StagedTransfer transfer(core, staging, chunking, {});
  for (std::size_t rank = 0; rank < members.size(); ++rank) {
    const TensorRef share = share_of(dst, rank, members[0]);
    transfer.carry({&share, 1}, members[rank]);
  }
  transfer.finish();
}

void scatter(const GroupRef& group, const TensorRef& src, Staging& staging) {
  Core& core = Core::begin("TSCATTER", TILEPOD_CALLER);
  const std::vector<TensorRef> members = members_of(core, group);
  const Chunking chunking(core, members[0], staging.tiles[0]);
  StagedTransfer transfer(core, staging, chunking, {});
  for (std::size_t rank = 0; rank < members.size(); ++rank) {
    transfer.carry({&members[rank], 1}, share_of(src, rank, members[0]));
  }
  transfer.finish();
}

void broadcast(const GroupRef& group, const TensorRef& src, Staging& staging) {
  Core& core = Core::begin("TBROADCAST", TILEPOD_CALLER);
  const std::vector<TensorRef> members = members_of(core, group);
  const Chunking chunking(core, src, staging.tiles[0]);
  if (members.size() == 1 && chunking.count() > 1) {
    core.violate({Fault::Misuse,
                  "the chip does not cut a group of one into chunks, so there the tensor must fit the staging tile"});
  }
  StagedTransfer transfer(core, staging, chunking, {});
  transfer.carry(members, src);
  transfer.finish();
}

void reduce(const GroupRef& group, const TensorRef& dst, TileRef& accumulator, Staging& staging, Reduction reduction) {
  Core& core = Core::begin("TREDUCE", TILEPOD_CALLER);
  if (reduction > Reduction::Min) core.fail("{} is no ReduceOp", static_cast<int>(reduction));
  static constexpr std::array kOps = {simd::BinaryOp::Add, simd::BinaryOp::Max, simd::BinaryOp::Min};
  const std::vector<TensorRef> members = members_of(core, group);
  const Chunking chunking(core, members[group.root], accumulator);
  std::vector<TensorRef> parts(members.size());
  for (std::int64_t index = 0; index < chunking.count(); ++index) {
    const Chunk chunk = chunking.at(index);
    Chunking::fit(accumulator, chunk);
    for (TileRef& tile : std::span(staging.tiles, staging.count)) Chunking::fit(tile, chunk);
    std::ranges::transform(members, parts.begin(),
                           [&](const TensorRef& member) { return chunking.part(member, chunk); });
    reduce_chunk(core, group, parts, accumulator, staging, kOps[static_cast<int>(reduction)]);
    store_tile(core, chunking.part(dst, chunk), accumulator, false);
    isa::order(core, Pipe::Mte3, Pipe::Mte2, 0);
  }
}

}  // namespace tilepod::front
