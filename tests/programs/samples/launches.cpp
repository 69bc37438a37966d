// The ways in which programs spell kernels and launches.
// clang-format off
#include "launches.hpp"

#include <array>
#include <cstring>
#include <iostream>
#include <vector>

#include "modes.hpp"

#define DEFINE_KERNEL(name, value) \
  __global__ AICORE void name##_kernel(__gm__ int32_t* out) { *out = value; }
#define GIVES(expected, ...)                  \
  __VA_ARGS__;                                \
  OK(aclrtSynchronizeDevice());               \
  EXPECT_EQ(read_word(out), expected);        \
  write_word(out, 0)

template <typename T>
struct Fractal {
  T value;
  template <typename U>
  friend std::ostream& operator<<(std::ostream& stream, const Fractal<U>& fractal);
};
template <typename U>
std::ostream& operator<<(std::ostream& stream, const Fractal<U>& fractal) { return stream << fractal.value; }
template std::ostream& operator<<<int>(std::ostream&, const Fractal<int>&);

struct Arguments {
  char tag;
  double scale;
  int32_t terms[3];
};

DEFINE_KERNEL(pasted, 5)

static __global__ AICORE void local(__gm__ int32_t* out) { *out = 1; }

namespace outer::inner {
__global__ __aicore__ void overloaded(__gm__ int32_t* out, int32_t) { *out = 2; }
__global__ [aicore] void overloaded(__gm__ int32_t* out, float, int32_t value = 3) { *out = value; }
}  // namespace outer::inner

__global__ AICORE void by_value(__gm__ int32_t* __restrict__ out, const Arguments arguments, half extra) {
  *out = static_cast<int32_t>(arguments.scale * (arguments.tag + arguments.terms[2]) + static_cast<float>(extra));
}

template <typename Nested>
__global__ AICORE void size_of(__gm__ int32_t* out) { *out = sizeof(Nested); }

template <typename... Terms>
__global__ AICORE void sum(__gm__ int32_t* out, Terms... terms) { *out = (terms + ...); }

template <>
__global__ AICORE void put<char>(__gm__ int32_t* out, char) { *out = -1; }

__global__ AICORE void count_blocks(__gm__ int32_t* out) {
  if (block_idx != 0) return;
  *out = static_cast<int32_t>(get_block_num());
}

int main() {
  OK(aclrtSetDevice(0));
  int32_t* out = device_words(4);
  aclrtStream stream = new_stream();

  GIVES(1, local<<<1, nullptr, stream>>>(out));
  GIVES(1, local <<< 1, 0, stream >>> (out));
  GIVES(1, local<<<1>>>(out));
  GIVES(5, LAUNCH(pasted_kernel, 1, out));
  GIVES(11, launch_from_header(out));
  GIVES(111, launch_from_other_file(out));
  GIVES(77, defined_elsewhere<<<1, nullptr, stream>>>(out));
  GIVES(5, launch_from_template(out, 2.5));
  GIVES(7, put<<<4, nullptr, stream>>>(out, 7.9F));
  GIVES(-1, put<<<1, nullptr, stream>>>(out, 'a'));
  GIVES(6, sum<<<1, nullptr, stream>>>(out, 1, 2, 3));
  GIVES(24, size_of<std::array<Fractal<int64_t>, 3>><<<1, nullptr, stream>>>(out));
  GIVES(2, size_of<Fractal<Fractal<int16_t>>><<<1, nullptr, stream>>>(out));
  GIVES(2, ::outer::inner::overloaded<<<1, nullptr, stream>>>(out, 0));
  GIVES(3, outer::inner::overloaded<<<1, nullptr, stream>>>(out, 0.0F));
  GIVES(4, count_blocks<<<(64 >> 2) >> 2, nullptr, stream>>>(out));
  GIVES(3, count_blocks<<<std::vector<Fractal<Fractal<int>>>(3).size(), nullptr, stream>>>(out));
  GIVES(1, [&] { return local<<<1, nullptr, stream>>>(out); }());
  void (*table[])(int32_t*) = {local, pasted_kernel};
  GIVES(5, table[1]<<<1, nullptr, stream>>>(out));
  Arguments arguments{1, 2.0, {0, 0, 20}};
  GIVES(45, by_value<<<1, nullptr, stream>>>(out, arguments, half(3.0F)); arguments.scale = 0);

  // NOLINTBEGIN(readability-braces-around-statements): a launch must stay one statement
  if (out == nullptr)
    local<<<1, nullptr, stream>>>(out);
  else
    put<int32_t,
        3>  // a comment with <<< in it
        <<<1,
           nullptr, /* >>> */ stream
        >>>
        (out, 1'000);
  // NOLINTEND(readability-braces-around-statements)
  GIVES(3000, EXPECT_EQ(std::strlen("<<<1>>>()" R"(__global__ "<<<)"), 24));
  std::cout << Fractal<int>{42} << '\n';
}
