#include "chip/parameters.hpp"

namespace tilepod::chip {

#define TILEPOD_SINCE(schema, key, member, unit, least, most, is_whole)                                         \
  {                                                                                                             \
    key, unit, least, most, is_whole, schema, [](const Chip& chip) -> double { return chip.member; },           \
        [](Chip& chip, double value) { chip.member = static_cast<std::decay_t<decltype(chip.member)>>(value); } \
  }
#define TILEPOD_PARAMETER(...) TILEPOD_SINCE(1, __VA_ARGS__)
#define TILEPOD_BUFFER(key, index) TILEPOD_PARAMETER(key, buffer_bytes[index], "B", 1 << 10, 1 << 20, true)
#define TILEPOD_COUNT(key, unit, least, most) TILEPOD_PARAMETER(#key, speeds.key, unit, least, most, true)
#define TILEPOD_RATE(key, unit) TILEPOD_PARAMETER(#key, speeds.key, unit, 0.001, 1e6, false)
#define TILEPOD_COST(key, unit) TILEPOD_PARAMETER(#key, speeds.key, unit, 0, 1e6, false)
#define TILEPOD_NEWER(key, unit, least) TILEPOD_SINCE(2, #key, speeds.key, unit, least, 1e6, false)

std::span<const Parameter> parameters() {
  static constexpr Parameter kParameters[] = {
      TILEPOD_PARAMETER("cube_cores", cube_cores, "cores", 1, 36, true),
      TILEPOD_PARAMETER("vector_cores", vector_cores, "cores", 2, 72, true),
      TILEPOD_PARAMETER("hbm_size", memory_bytes, "B", 1 << 20, 0x1p40, true),
      TILEPOD_BUFFER("ub_size", 0),
      TILEPOD_BUFFER("l1_size", 1),
      TILEPOD_BUFFER("l0a_size", 2),
      TILEPOD_BUFFER("l0b_size", 3),
      TILEPOD_BUFFER("l0c_size", 4),
      TILEPOD_BUFFER("bias_size", 5),
      TILEPOD_BUFFER("scaling_size", 6),
      TILEPOD_PARAMETER("counter_tick", counter_tick_ns, "ns", 1, 1000, true),
      TILEPOD_RATE(clock, "MHz"),
      TILEPOD_COST(instruction_issue, "cycles"),
      TILEPOD_COUNT(queue_depth, "instructions", 1, 64),
      TILEPOD_NEWER(scalar_branch, "cycles", 0),
      TILEPOD_NEWER(scalar_access, "cycles", 0),
      TILEPOD_RATE(cube_rate_int8, "MAC/cycle"),
      TILEPOD_RATE(cube_rate_half, "MAC/cycle"),
      TILEPOD_RATE(cube_rate_float, "MAC/cycle"),
      TILEPOD_COST(cube_start, "cycles"),
      TILEPOD_COST(vector_start, "cycles"),
      TILEPOD_COST(vector_operand, "cycles/256B"),
      TILEPOD_COST(vector_exp, "cycles/256B"),
      TILEPOD_COST(vector_divide, "cycles/256B"),
      TILEPOD_NEWER(vector_reduce, "cycles/256B", 0),
      TILEPOD_NEWER(vector_sort, "cycles/element", 0),
      TILEPOD_NEWER(vector_gather, "cycles/element", 0),
      TILEPOD_NEWER(bank_conflict, "ratio", 0),
      TILEPOD_RATE(l0a_rate, "B/cycle"),
      TILEPOD_RATE(l0b_rate, "B/cycle"),
      TILEPOD_COST(l0_start, "cycles"),
      TILEPOD_COST(transfer_issue, "cycles"),
      TILEPOD_RATE(ub_load_rate, "B/cycle"),
      TILEPOD_RATE(l1_load_rate, "B/cycle"),
      TILEPOD_COST(l1_row, "cycles"),
      TILEPOD_NEWER(ub_row, "cycles", 0),
      TILEPOD_RATE(store_rate, "B/cycle"),
      TILEPOD_NEWER(fixpipe_rate, "B/cycle", 0.001),
      TILEPOD_NEWER(store_latency, "ns", 0),
      TILEPOD_COUNT(l2_size, "B", 1 << 16, 0x1p34),
      TILEPOD_COUNT(l2_line, "B", 64, 4096),
      TILEPOD_RATE(l2_bandwidth, "GB/s"),
      TILEPOD_COST(l2_latency, "ns"),
      TILEPOD_RATE(hbm_bandwidth, "GB/s"),
      TILEPOD_NEWER(hbm_write_cost, "ratio", 0),
      TILEPOD_COST(hbm_latency, "ns"),
      TILEPOD_COST(hbm_line, "ns"),
      TILEPOD_COST(l1_hbm_line, "ns"),
      TILEPOD_COUNT(alignment, "B", 32, 4096),
      TILEPOD_COST(misalignment_cost, "ratio"),
      TILEPOD_COST(shared_line, "ns"),
      TILEPOD_NEWER(shared_hbm_line, "ns", 0),
      TILEPOD_RATE(link_read_bandwidth, "GB/s"),
      TILEPOD_RATE(link_write_bandwidth, "GB/s"),
      TILEPOD_RATE(port_bandwidth, "GB/s"),
      TILEPOD_COST(link_latency, "ns"),
      TILEPOD_COST(dma_start, "ns"),
      TILEPOD_RATE(dma_bandwidth, "GB/s"),
      TILEPOD_COST(atomic, "ns"),
      TILEPOD_COST(poll_interval, "ns"),
      TILEPOD_COUNT(poll_burst, "reads", 1, 1024),
      TILEPOD_COST(cache_clean, "ns"),
      TILEPOD_COST(core_flag, "ns"),
      TILEPOD_COST(kernel_start, "ns"),
      TILEPOD_NEWER(core_start, "ns", 0),
      TILEPOD_COST(mixed_start, "ns"),
      TILEPOD_COST(launch_call, "ns"),
      TILEPOD_COST(launch_latency, "ns"),
      TILEPOD_COST(sync_latency, "ns"),
      TILEPOD_COST(host_call, "ns"),
      TILEPOD_RATE(host_copy_bandwidth, "GB/s"),
  };
  return kParameters;
}

}  // namespace tilepod::chip
