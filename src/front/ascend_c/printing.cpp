// printf and DumpTensor. Neither orders anything, so that printing does not hide a bug from the checker.
#include <fmt/printf.h>

#include "ascend_c/entries/moves.hpp"
#include "front/ascend_c/call.hpp"
#include "machine/arithmetic.hpp"
#include "machine/operands.hpp"

namespace tilepod::ascend_c {
namespace {

/// `flags` is what stands between the percent sign and the letter, without a length.
std::string converted(const std::string& flags, char letter, const Printed& value) {
  const std::string format = "%" + flags + letter;
  const auto bits = static_cast<std::uint64_t>(value.integer);
  if (std::string_view("fFeEgGaA").find(letter) != std::string_view::npos) return fmt::sprintf(format, value.real);
  if (letter == 's') return fmt::sprintf(format, reinterpret_cast<const char*>(bits));
  if (letter == 'p') return fmt::format("{:#x}", bits);
  if (letter == 'c') return fmt::sprintf(format, static_cast<char>(bits));
  if (letter == 'd' || letter == 'i') return fmt::sprintf(format, value.integer);
  return fmt::sprintf(format, value.bytes < sizeof bits ? static_cast<std::uint32_t>(bits) : bits);
}

std::vector<std::string> texts_of(const Region& elements) {
  machine::Scratch scratch;
  const bool is_real = elements.element >= ElementType::F16;
  const ElementType widest = is_real                                ? ElementType::F32
                             : elements.element == ElementType::U64 ? ElementType::U64
                                                                    : ElementType::I64;
  const std::byte* wide = scratch.converted(scratch.copy_of(elements), widest).view.data;
  std::vector<std::string> texts;
  for (std::int64_t index = 0; index < elements.cols; ++index) {
    const std::int64_t integer = is_real ? 0 : reinterpret_cast<const std::int64_t*>(wide)[index];
    texts.push_back(is_real                      ? fmt::format("{:f}", reinterpret_cast<const float*>(wide)[index])
                    : widest == ElementType::U64 ? std::to_string(static_cast<std::uint64_t>(integer))
                                                 : std::to_string(integer));
  }
  return texts;
}

/// A dash stands for an element that was not asked for.
std::string nested(std::span<const std::uint32_t> extents, std::span<const std::string>& rest) {
  if (extents.empty()) return rest.empty() ? "-" : std::exchange(rest, rest.subspan(1)).front();
  std::vector<std::string> parts(extents.front());
  for (std::string& part : parts) part = nested(extents.subspan(1), rest);
  return fmt::format("[{}]", fmt::join(parts, extents.size() > 1 ? ",\n" : ", "));
}

}  // namespace

int print(const char* format, const Printed* values, size_t count) {
  std::string text;
  std::string_view rest = format;
  for (std::size_t used = 0, start = 0; (start = rest.find('%')) != rest.npos;) {
    const std::size_t length = rest.find_first_not_of("-+ #0123456789.", start + 1);
    const std::size_t end = rest.find_first_not_of("hljzt", length);
    if (end == rest.npos) break;
    const bool converts = used < count && std::string_view("diuoxXfFeEgGaAcsp").find(rest[end]) != rest.npos;
    text += rest.substr(0, converts || rest[end] == '%' ? start : end + 1);
    if (rest[end] == '%') text += '%';
    if (converts) text += converted(std::string(rest.substr(start + 1, length - start - 1)), rest[end], values[used++]);
    rest.remove_prefix(end + 1);
  }
  text += rest;
  Core::current() != nullptr ? Core::current()->print(text) : fmt::print("{}", text);
  return static_cast<int>(text.size());
}

void dump(Tensor tensor, uint32_t label, uint32_t count, const AscendC::ShapeInfo* shape) {
  static constexpr std::array kTypes = {"int8",  "uint8",  "int16",   "uint16",   "int32",  "uint32",
                                        "int64", "uint64", "float16", "bfloat16", "float32"};
  Core& core = Core::calling("DumpTensor", TILEPOD_CALLER);
  if (tensor.space() != Space::Global && !core.has_buffer(tensor.space())) return;
  const Region elements =
      machine::resolve(core, Operand::plain(tensor.space(), tensor.element, tensor.address, 0), 1, count, Use::Read);
  const std::vector<std::string> texts = texts_of(elements);
  std::span rest(texts);
  const std::string body =
      nested(shape != nullptr ? std::span(shape->shape, std::min<int>(shape->shapeDim, AscendC::K_MAX_DIM))
                              : std::span(&std::as_const(count), 1),
             rest);
  core.print(fmt::format("DumpTensor: desc={}, addr={:x}, data_type={}, position={}, dump_size={}\n{}\n", label,
                         tensor.address, kTypes.at(static_cast<int>(tensor.element)), name_of(tensor.space()), count,
                         body));
}

}  // namespace tilepod::ascend_c
