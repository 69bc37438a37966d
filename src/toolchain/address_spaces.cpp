#include "toolchain/address_spaces.hpp"

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {
namespace {

std::size_t start_of_type(const SourceEditor& source, std::size_t marker) {
  while (is_one_of(source[marker - 1], {"const", "volatile"})) --marker;
  return marker;
}

/// Whether the type that ends before `end` is a pointer to data, and not one to another pointer.
bool is_plain_pointer(const SourceEditor& source, std::size_t end) {
  while (is_one_of(source[end - 1], {"const", "__restrict", "__restrict__"})) --end;
  return source[end - 1] == "*" && source[end - 2] != "*";
}

/// The same parentheses may hold a function's parameter, or the operand of `sizeof`.
bool opens_cast(const SourceEditor& source, std::size_t open) {
  const std::size_t next = source.partner(open) + 1;
  const bool follows_name = source.is_word(open - 1) && !is_one_of(source[open - 1], {"return", "else"});
  const bool has_operand = !is_one_of(
      source[next], {")", ",", ";", "{", ">", "=", "->", "const", "noexcept", "mutable", "override", "__attribute__"});
  return !follows_name && has_operand;
}

void rebase_cast(SourceEditor& source, std::size_t marker) {
  const std::size_t open = start_of_type(source, marker) - 1;
  if (source[open] == "(" && is_plain_pointer(source, source.partner(open)) && opens_cast(source, open)) {
    // A second cast binds as tightly as the first, so the operand's end need not be found.
    source.insert_after(source.partner(open), "(::tilepod::intrinsics::UbAddress)");
  } else if (source[open] == "<" && source[open - 1] == "reinterpret_cast") {
    const std::optional<std::size_t> close = source.closing_angle(open, source.size());
    if (close && is_plain_pointer(source, *close)) source.replace(open - 1, "::tilepod::intrinsics::ub_cast");
  }
}

/// `template <typename T> struct Name<__gm__ T> {...};`, from the marker on.
std::optional<TokenRange> specialisation_at(const SourceEditor& source, std::size_t marker) {
  const bool is_one = marker >= 8 && source[marker - 8] == "template" && source[marker - 1] == "<" &&
                      is_one_of(source[marker - 3], {"struct", "class"}) && source[marker + 1] == source[marker - 5] &&
                      source[marker + 2] == ">";
  if (!is_one) return std::nullopt;
  std::size_t body = marker;
  while (body < source.size() && !is_one_of(source[body], {"{", ";"})) ++body;
  return TokenRange{marker - 8, source[body] == "{" ? source.partner(body) + 2 : body + 1};
}

}  // namespace

void rewrite_address_space(SourceEditor& source, std::size_t marker) {
  if (const std::optional<TokenRange> specialisation = specialisation_at(source, marker))
    return source.erase(*specialisation);
  if (source[marker] == "__ubuf__") rebase_cast(source, marker);
  source.erase({marker, marker + 1});
}

}  // namespace tilepod::toolchain
