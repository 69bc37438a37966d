#include "toolchain/launch_rewriter.hpp"

#include <fmt/core.h>

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {
namespace {

/// A word that can stand right before an expression without being part of it.
bool is_name(const SourceEditor& source, std::size_t at) {
  return source.is_word(at) &&
         !is_one_of(source[at], {"return", "else", "do", "if", "while", "for", "switch", "constexpr"});
}

std::optional<std::size_t> opening_angle(const SourceEditor& source, std::size_t close) {
  int depth = 0;
  for (std::size_t at = close; at < source.size() && source[at] != ";" && !source.opens_bracket(at); --at) {
    if (source.closes_bracket(at)) at = source.partner(at);
    if (source[at] == ">") ++depth;
    if (source[at] == "<" && source.is_word(at - 1) && --depth == 0) return at;
  }
  return std::nullopt;
}

/// The first token of the name, with its qualifiers and template arguments, or of the postfix expression (`table[i]`,
/// `(*pointer)`, `object.member`) that ends with token `last`.
std::optional<std::size_t> start_of_callee(const SourceEditor& source, std::size_t last) {
  if (source[last] == "]") return start_of_callee(source, source.partner(last) - 1);
  if (source[last] == ")") {
    const std::size_t open = source.partner(last);
    if (source[open - 1] == ")") return open;  // `if (ready) (*pointer)<<<`, or a cast
    return start_of_callee(source, open - 1).value_or(open);
  }
  if (source[last] == ">") {
    const auto open = opening_angle(source, last);
    return open ? start_of_callee(source, *open - 1) : std::nullopt;
  }
  if (!is_name(source, last)) return std::nullopt;
  const std::size_t joint = source[last - 1] == "template" ? last - 2 : last - 1;
  if (source[joint] == "." || source[joint] == "->") return start_of_callee(source, joint - 1);
  if (source[joint] != "::") return last;
  if (source[joint - 1] == ")" && source[source.partner(joint - 1) - 1] != "decltype") return joint;
  return start_of_callee(source, joint - 1).value_or(joint);
}

/// The first `>` of the `>>>` that stands before the argument list.
std::size_t end_of_configuration(const SourceEditor& source, std::size_t open) {
  for (std::size_t at = open + 1; at < source.size() && source[at] != ";" && !source.closes_bracket(at); ++at) {
    if (source.opens_bracket(at)) {
      at = source.partner(at);
    } else if (source[at] == ">" && source[at + 1] == ">" && source[at + 2] == ">" && source[at + 3] == "(") {
      // `f<A<B<C>>>(x)` inside the configuration is followed by more of it.
      const std::size_t after = source.partner(at + 3) + 1;
      const auto angle = opening_angle(source, at + 2);
      if (!angle || *angle < open || is_one_of(source[after], {";", ")", ":"})) return at;
    }
  }
  source.fail(open, "this launch has no '>>>(arguments)'; write kernel<<<blocks, nullptr, stream>>>(arguments)");
}

}  // namespace

void rewrite_launch(SourceEditor& source, std::size_t open) {
  const auto callee = start_of_callee(source, open - 1);
  if (!callee) source.fail(open, "'<<<' must follow the name of a kernel");
  const std::size_t close = end_of_configuration(source, open);
  const TokenRange configuration{open + 1, close};
  const std::size_t values = source.split_at_commas(configuration).size();
  if (values < 1 || values > 3) {
    source.fail(
        open, fmt::format("a launch takes 1 to 3 values, <<<blocks, nullptr, stream>>>, but this one has {}", values));
  }
  source.insert_generated_before(*callee,
                                 fmt::format("(::tilepod::entry::LaunchConfig({}), ", source.spelling(configuration)));
  source.erase({open, close + 3});
  source.insert_after(source.partner(close + 3), ")");
}

}  // namespace tilepod::toolchain
