#include "toolchain/rewriter.hpp"

#include <fmt/format.h>

#include <set>

#include "toolchain/address_spaces.hpp"
#include "toolchain/block_locals.hpp"
#include "toolchain/kernel_list.hpp"
#include "toolchain/kernel_parameters.hpp"
#include "toolchain/launch_rewriter.hpp"

namespace tilepod::toolchain {
namespace {

CoreCounts counts_of(DefaultCores cores) {
  if (cores == DefaultCores::Cube) return {"1", "0"};
  if (cores == DefaultCores::Mixed) return {"1", "2"};
  return {"0", "1"};
}

bool is_subsequence(const std::vector<Token>& part, const std::vector<Token>& whole) {
  std::size_t matched = 0;
  for (const Token& token : whole) {
    if (matched < part.size() && part[matched].text == token.text) ++matched;
  }
  return matched == part.size();
}

class Rewriter {
 public:
  Rewriter(std::string_view text, const RewriteOptions& options) : source_(text), options_(options) {}

  RewrittenSource run() {
    for (const KernelDeclaration& kernel : take_kernel_definitions(source_)) rewrite_kernel(kernel);
    for (std::size_t at = 0; at < source_.size(); ++at) visit(at);
    if (options_.is_ascend_c) rewrite_block_locals(source_);
    if (!options_.own_headers.empty()) source_.mark_as_system_headers(options_.own_headers);
    if (!options_.pto_headers.empty()) source_.mark_as_system_headers(options_.pto_headers);
    return {source_.edited_text() + host_stubs_, needs_, has_unstated_kernel_, has_work_for_cube_};
  }

 private:
  void visit(std::size_t at) {
    const std::string_view token = source_[at];
    if (token == "<<<") {
      rewrite_launch(source_, at);
    } else if (token == "__gm__" || token == "__ubuf__") {
      rewrite_address_space(source_, at);
    } else if (token == "__cube__" || token == "__vector__") {
      source_.erase({at, at + 1});
    } else if ((token == "__mix__" || token == "__schedmode__") && source_[at + 1] == "(") {
      source_.erase({at, source_.partner(at + 1) + 1});
    } else if (const std::optional<TokenRange> marker = aicore_marker_at(at)) {
      source_.erase(*marker);
      if (is_inlined(*marker)) source_.insert_after(marker->end - 1, "__attribute__((always_inline))");
    } else if (token == "asm" || token == "__asm__" || token == "__asm") {
      rewrite_counter_read(at);
    } else if (token == "main" && options_.hides_main && source_[at - 1] == "int" && source_[at + 1] == "(") {
      if (options_.for_clang) source_.insert_before(at - 1, "static ");
      source_.replace(at, entry::kHiddenMain);
    }
  }

  /// The marker stands before a declaration's words or after a lambda's head; `table[aicore] = 1` is an index.
  std::optional<TokenRange> aicore_marker_at(std::size_t at) const {
    if (source_[at] == "__aicore__") return TokenRange{at, at + 1};
    if (source_[at] != "aicore") return {};
    if (source_[at - 1] == "," && source_[at - 2] == "host" && source_[at - 3] == "[" && source_[at + 1] == "]" &&
        source_[at + 2] != "(")
      return TokenRange{at - 3, at + 2};
    if (source_[at - 1] != "[" || source_[at + 1] != "]") return {};
    const bool is_marker = source_.is_word(at + 2) || is_one_of(source_[at + 2], {"::", "~"}) ||
                           (source_[at + 2] == "[" && source_[at + 3] == "[") ||
                           (source_[at - 2] == ")" && source_[at + 2] == "{");
    return is_marker ? std::optional(TokenRange{at - 1, at + 2}) : std::nullopt;
  }

  /// Whether the marked function is inlined, as on the chip. A return address then tells the whole chain of calls.
  bool is_inlined(TokenRange marker) const {
    if (!options_.pto_headers.empty() && source_.file_of(marker.begin).starts_with(options_.pto_headers)) return true;
    return options_.is_ascend_c && (source_[marker.begin - 1] == "inline" || source_[marker.end] == "inline");
  }

  /// `asm volatile("MOV %0, SYS_CNT" : "+l"(x))` and the same with PC are the device assembly that programs write.
  void rewrite_counter_read(std::size_t keyword) {
    const std::size_t open = source_.is_word(keyword + 1) ? keyword + 2 : keyword + 1;
    if (source_[open] != "(" || source_[open + 2] != ":" || source_[open + 4] != "(") return;
    std::string instruction(source_[open + 1]);
    std::erase(instruction, ' ');
    const bool reads_clock = starts_with_one_of(instruction, {"\"MOV%0,SYS_CNT", "\"mov%0,SYS_CNT"});
    if (!reads_clock && !starts_with_one_of(instruction, {"\"MOV%0,PC", "\"mov%0,PC"})) return;
    const char* value =
        reads_clock ? " = ::get_sys_cnt()" : " = reinterpret_cast<::uint64_t>(__builtin_return_address(0))";
    source_.insert_before(keyword, source_.spelling({open + 4, source_.partner(open + 4) + 1}) + value);
    source_.erase({keyword, source_.partner(open) + 1});
  }

  void rewrite_kernel(const KernelDeclaration& kernel) {
    const TokenRange body{*kernel.body, source_.partner(*kernel.body)};
    const std::vector<KernelParameter> parameters = named_parameters(source_, kernel.parameters);
    const auto each = [&parameters](const char* pattern) {
      Arguments items;
      for (const KernelParameter& one : parameters)
        items.push_back(fmt::format(fmt::runtime(pattern), one.name, one.is_pack ? "..." : ""));
      return fmt::format("{}", fmt::join(items, ", "));
    };
    std::string workspace;
    if (const int from_end = options_.workspace_from_end; from_end > 0 && from_end <= std::ssize(parameters))
      workspace = fmt::format("::tilepod::ascend_c::split_workspace({}); ", parameters.end()[-from_end].name);
    // Errors and debuggers show this name, which must not hide one that the body uses.
    const std::string name = fmt::format("{}{}", kernel.name, count_of(kernel.name, body) > 0 ? "_body" : "");
    source_.insert_generated_after(body.begin,
                                   fmt::format("{}{}::tilepod::entry::check_parameters({}); struct __kernel {{ "
                                               "static void {}({}) {{ {}",
                                               define_info(kernel), keep_function_names(body), each("{}{}"), name,
                                               each("[[maybe_unused]] decltype({0}){1} {0}"), workspace));
    // Inlining keeps the closure from the hooks. The two compilers want the attribute in different places.
    const char* specifiers =
        options_.for_clang ? "__attribute__((always_inline)) mutable" : "mutable __attribute__((always_inline))";
    source_.insert_generated_after(
        body.end, fmt::format("}}; ::tilepod::entry::kernel_stub<&__tilepod_kernel, {}, {}>([{}]() {} {{ "
                              "__kernel::{}({}); }}); }}",
                              options_.serves.vector, options_.serves.cube, each("{}{}"), specifiers, name,
                              each("static_cast<decltype({0})&&>({0}){1}")));

    // As with the vendor's compiler, a kernel that its own file never launches gets an overload for plain C++ to call.
    const bool has_only_names = source_.split_at_commas(kernel.parameters).size() == parameters.size();
    if (kernel.is_plain_name && has_only_names && count_of(kernel.name, {0, source_.size()}) == 1) {
      host_stubs_ += fmt::format(
          "{4}__attribute__((weak, visibility(\"default\"))) void {0}(unsigned __blocks, void*, void* __stream{1}{2}) "
          "{{ (::tilepod::entry::LaunchConfig(__blocks, nullptr, __stream), {0}({3})); }}\n",
          kernel.name, parameters.empty() ? "" : ", ", source_.spelling(kernel.parameters), each("{}{}"),
          source_.marker_for_generated(kernel.parameters.begin - 1));
    }
  }

  int count_of(std::string_view word, TokenRange range) const {
    int count = 0;
    for (std::size_t at = range.begin; at < range.end; ++at) count += source_[at] == word ? 1 : 0;
    return count;
  }

  std::string define_info(const KernelDeclaration& kernel) {
    const std::optional<CoreCounts>& stated = kernel.cores;
    // In Ascend C the launch picks among both kinds.
    const bool is_inferred = options_.is_ascend_c && options_.target.cores == DefaultCores::Unstated;
    const CoreCounts cores = stated.value_or(counts_of(is_inferred ? DefaultCores::Mixed : options_.target.cores));
    needs_.cube = needs_.cube || cores.cube != "0";
    has_work_for_cube_ = has_work_for_cube_ || (cores.cube != "0" && source_[*kernel.body + 1] != "}");
    needs_.vector = needs_.vector || cores.vector != "0";
    const bool is_stated = stated || options_.target.cores != DefaultCores::Unstated;
    has_unstated_kernel_ = has_unstated_kernel_ || !is_stated;
    return fmt::format(
        "static constexpr ::tilepod::entry::KernelInfo __tilepod_kernel{{\"{}\", __PRETTY_FUNCTION__, {}, {}, {}, "
        "::tilepod::entry::Architecture::{}, {}, {}, {}, {}, {}, {}}}; ",
        options_.unit, cores.cube, cores.vector, is_stated,
        options_.target.architecture == entry::Architecture::A5 ? "A5" : "A2A3", options_.cleans_cache,
        options_.lacks_hooks, options_.keeps_cache_at_end, options_.is_ascend_c, options_.synchronises_itself,
        options_.places_tiles);
  }

  /// In the local struct, `__func__` and its kin would name its member. Returns copies that are defined outside it.
  std::string keep_function_names(TokenRange body) {
    std::set<std::string_view> used;
    for (std::size_t at = body.begin; at < body.end; ++at) {
      if (!is_one_of(source_[at], {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"})) continue;
      used.insert(source_[at]);
      source_.replace(at, fmt::format("__tilepod{}", source_[at]));
    }
    std::string definitions;
    for (const std::string_view name : used)
      definitions += fmt::format("static constexpr const auto& __tilepod{0} = {0}; ", name);
    return definitions;
  }

  SourceEditor source_;
  const RewriteOptions& options_;
  std::string host_stubs_;
  ServedCores needs_;
  bool has_unstated_kernel_ = false;
  bool has_work_for_cube_ = false;
};

}  // namespace

RewrittenSource rewrite(std::string_view preprocessed, const RewriteOptions& options) {
  return Rewriter(preprocessed, options).run();
}

DefaultCores deduce_cores(std::string_view vector_text, std::string_view cube_text) {
  const std::vector<Token> vector = tokenize(vector_text).tokens;
  const std::vector<Token> cube = tokenize(cube_text).tokens;
  if (is_subsequence(cube, vector)) return DefaultCores::Unstated;
  return is_subsequence(vector, cube) ? DefaultCores::Cube : DefaultCores::Mixed;
}

bool uses_kernel_syntax(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text).tokens;
  return std::any_of(tokens.begin(), tokens.end(),
                     [](const Token& token) { return token.text == "<<<" || token.text == "__global__"; });
}

}  // namespace tilepod::toolchain
