// The matrix product on one device.
#pragma once

#include "tilepod/ops/device.hpp"
#include "tilepod/ops/gemm/kernels.hpp"

namespace tilepod::ops {
namespace internal {

template <typename In, typename Out>
CubeChip cube_for() {
  static_assert(std::is_same_v<In, half> || std::is_same_v<In, bfloat16_t> || std::is_same_v<In, float> ||
                    std::is_same_v<In, int8_t>,
                "GEMM takes half, bfloat16_t, float or int8_t");
  static_assert(std::is_same_v<Out, ProductOf<In>> || std::is_same_v<Out, SumOf<In>>,
                "GEMM gives its input's floating type or float, and int32_t for int8_t");
#ifdef PTO_NPU_ARCH_A5
  constexpr int64_t kAccumulatorBytes = 256 << 10;
#else
  constexpr int64_t kAccumulatorBytes = 128 << 10;
#endif
  return {cube_cores(), kAccumulatorBytes};
}

template <typename In, typename Out>
GemmSchedule schedule_on_this_chip(const GemmProblem& problem, const GemmConfig& config) {
  return {problem, resolve(problem, config, sizeof(In), cube_for<In, Out>())};
}

inline Operand packed_operand(const void* data, MatrixLayout layout, int64_t rows, int64_t cols) {
  if (data == nullptr) refuse("GEMM: the operand of ", rows, "x", cols, " is null");
  const int64_t pitch = layout == MatrixLayout::Nz ? round_up(rows, 16) : rows;
  return {reinterpret_cast<uint64_t>(data), layout, layout == MatrixLayout::RowMajor ? cols : pitch};
}

inline Multiplication multiplication_of(const GemmSchedule& schedule, const void* a, const void* b, const void* c) {
  const GemmProblem& problem = schedule.problem;
  if (c == nullptr) refuse("GEMM: the result is null");
  return {schedule, packed_operand(a, problem.layout_a, problem.m, problem.k),
          packed_operand(b, problem.layout_b, problem.k, problem.n)};
}

/// Room for an operand whose lines are no multiple of 512 bytes, which the chip reads slowly.
template <typename T>
class PaddedCopy {
 public:
  PaddedCopy() = default;
  PaddedCopy(MatrixLayout layout, int64_t rows, int64_t cols)
      : lines_(layout == MatrixLayout::RowMajor ? rows : cols),
        length_(layout == MatrixLayout::RowMajor ? cols : rows),
        pitch_(round_up(length_, 512 / sizeof(T))),
        room_(layout == MatrixLayout::Nz || pitch_ == length_ ? 0 : lines_ * pitch_) {}

  void zero() const { clear(room_.data(), room_.size()); }

  /// Points the operand at the copy, if it needs one.
  Padding redirect(Operand& operand) const {
    if (room_.size() == 0) return {};
    const Padding padding{operand.data, lines_, length_};
    operand = {reinterpret_cast<uint64_t>(room_.data()), operand.layout, pitch_};
    return padding;
  }

 private:
  int64_t lines_ = 0;
  int64_t length_ = 0;
  int64_t pitch_ = 0;
  DeviceArray<T> room_;
};

}  // namespace internal

/// Holds the workspace for one shape, so its launches must not run at the same time. Throws ops::Error.
template <typename In, typename Out = ProductOf<In>>
class Gemm {
 public:
  /// For the epilogue family: C = relu(A B + addend + bias). What is null or false is left out.
  struct Epilogue {
    const Out* addend = nullptr;      // m x n; it may be C itself
    const SumOf<In>* bias = nullptr;  // n, added to every row
    bool relu = false;
  };

  explicit Gemm(const GemmProblem& problem, const GemmConfig& config = {})
      : schedule_(internal::schedule_on_this_chip<In, Out>(problem, config)) {
    if (config.family == GemmFamily::Padding) {
      padded_a_ = {problem.layout_a, problem.m, problem.k};
      padded_b_ = {problem.layout_b, problem.k, problem.n};
    } else if (config.family != GemmFamily::Basic) {
      sums_ = DeviceArray<SumOf<In>>(problem.m * problem.n * schedule_.config.split_k);
    }
    uint32_t bytes = 0;
    check(rtGetC2cCtrlAddr(&flag_base_, &bytes), "rtGetC2cCtrlAddr");
  }

  /// With every default filled in.
  const GemmSchedule& schedule() const { return schedule_; }

  void launch(aclrtStream stream, const In* a, const In* b, Out* c, const Epilogue& epilogue = {}) const {
    const GemmFamily family = schedule_.config.family;
    if (family != GemmFamily::Epilogue && (epilogue.addend != nullptr || epilogue.bias != nullptr || epilogue.relu)) {
      internal::refuse("GEMM: an addend, a bias or ReLU needs the family Epilogue");
    }
    internal::GemmLaunch work{};
    work.multiplication = internal::multiplication_of(schedule_, a, b, c);
    work.c = reinterpret_cast<uint64_t>(c);
    work.sums = reinterpret_cast<uint64_t>(sums_.data());
    work.a_padding = padded_a_.redirect(work.multiplication.a);
    work.b_padding = padded_b_.redirect(work.multiplication.b);
    work.epilogue = {reinterpret_cast<uint64_t>(epilogue.addend), reinterpret_cast<uint64_t>(epilogue.bias),
                     epilogue.relu};
    work.flag_base = flag_base_;
    if (family == GemmFamily::Basic) {
      internal::basic_gemm<In, Out><<<schedule_.busy_cores(), nullptr, stream>>>(pack(work));
    } else if (family == GemmFamily::Padding) {
      internal::padding_gemm<In, Out><<<schedule_.config.cores, nullptr, stream>>>(pack(work));
    } else if (family == GemmFamily::SplitK) {
      internal::split_k_gemm<In, Out><<<schedule_.config.cores, nullptr, stream>>>(pack(work));
    } else {
      internal::epilogue_gemm<In, Out><<<schedule_.busy_cores(), nullptr, stream>>>(pack(work));
    }
  }

 private:
  GemmSchedule schedule_;
  internal::PaddedCopy<In> padded_a_;
  internal::PaddedCopy<In> padded_b_;
  DeviceArray<SumOf<In>> sums_;
  uint64_t flag_base_ = 0;
};

}  // namespace tilepod::ops
