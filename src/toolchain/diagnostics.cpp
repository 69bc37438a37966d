#include "toolchain/diagnostics.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>

#include "toolchain/compiler_output.hpp"
#include "toolchain/kernel_list.hpp"
#include "toolchain/refusals.hpp"

namespace tilepod::toolchain {
namespace {

constexpr std::size_t kLongestNote = 240;
constexpr std::size_t kMostNotes = 3;
constexpr std::string_view kKernelScope = "::__kernel";

/// g++ names the local struct that holds a kernel's body.
std::string text_naming_kernels(const Entry& entry) {
  const std::size_t scope = entry.words.find(kKernelScope);
  if (!entry.is_context() || scope == std::string::npos) return entry.text;
  const std::size_t name = entry.words.find("static void ");
  if (name > scope) return entry.words.starts_with("In ") ? entry.text : "";
  const std::size_t first = name + sizeof "static void";
  const std::size_t with = entry.words.find(" [with ", scope);
  return fmt::format("{}: {} kernel '{}{}':\n", entry.place, entry.words.starts_with("In ") ? "In" : "  required from",
                     entry.words.substr(first, scope - first),
                     with != std::string::npos ? entry.words.substr(with, entry.words.rfind(']') + 1 - with) : "");
}

std::string short_note(const Entry& entry) {
  std::string words = entry.words.substr(entry.is_note() ? sizeof "note:" : 0);
  for (const std::string_view noise : {"pto_detail::", "pto::", "AscendC::"}) {
    for (std::size_t at = 0; (at = words.find(noise, at)) != std::string::npos;) words.erase(at, noise.size());
  }
  // The values of the template's parameters say more than its signature.
  if (const std::size_t open = words.find('('), with = words.find(" [with ");
      open < with && with != std::string::npos && entry.is_context())
    words.erase(open, with - open);
  if (const std::size_t rest = words.find("; typename "); rest != std::string::npos)
    words.replace(rest, words.rfind(']') - rest, "");
  if (words.size() > kLongestNote) words = words.substr(0, words.rfind(' ', kLongestNote)) + " ...";
  return fmt::format("{}: note: {}\n", entry.place, words);
}

class Condenser {
 public:
  Condenser(const Build& build, std::string_view preprocessed)
      : build_(build), source_(preprocessed), kernels_(take_kernel_definitions(source_)) {}

  std::string text_of(const std::vector<Diagnostic>& all) {
    std::vector<std::vector<Entry>> calls;
    for (const Diagnostic& one : all) {
      std::vector<Entry> own = calls_behind(one);
      // clang gives the calls only with the first error in an instance.
      if (own.empty() && !calls.empty() && one.head.is_error() && is_ours(one.head)) own = calls.back();
      if (!own.empty() && !rule_in(one.head.words).empty()) with_rules_.insert(own.front().place);
      calls.push_back(std::move(own));
    }
    std::string text;
    for (std::size_t index = 0; index < all.size(); ++index)
      text += calls[index].empty() ? as_given(all[index]) : at_call(all[index], calls[index]);
    return text;
  }

 private:
  bool is_ours(const Entry& entry) const {
    const std::string& vendors = build_.line.pto_headers;
    return entry.file.starts_with((build_.installation.include_folder() / "").string()) ||
           (!vendors.empty() && entry.file.starts_with(vendors));
  }

  /// The user's lines that have led to an error in our headers, the innermost first.
  std::vector<Entry> calls_behind(const Diagnostic& one) const {
    std::vector<Entry> calls;
    if (!one.head.is_error() || !is_ours(one.head)) return calls;
    for (const Entry& entry : build_.compiler.is_clang ? one.notes : one.context) {
      const bool is_call = entry.is_context() || entry.words.starts_with("note: in instantiation of");
      const bool is_repeat = !calls.empty() && entry.words.find(kKernelScope) != std::string::npos;
      if (is_call && !is_repeat && entry.line > 0 && !is_ours(entry) && !entry.file.starts_with("/usr/"))
        calls.push_back(entry);
    }
    return calls;
  }

  /// The compiler's own text, but with only a few of our overloads that a call does not fit.
  std::string as_given(const Diagnostic& one) const {
    std::string text;
    if (one.has_own_context) {
      for (const Entry& entry : one.context) text += text_naming_kernels(entry);
    }
    text += one.head.text;
    const bool lists_overloads = one.head.words.starts_with("error: no matching ");
    std::size_t overloads = 0;
    bool is_about_ours = false;
    for (const Entry& note : one.notes) {
      const bool is_overload = note.words.starts_with("note: candidate");
      if (is_overload || note.words.starts_with("note: in instantiation of"))
        is_about_ours = lists_overloads && is_overload && is_ours(note);
      if (!is_about_ours) text += note.text;
      if (is_about_ours && is_overload && ++overloads <= kMostNotes) text += short_note(note);
    }
    return text;
  }

  /// Once a rule is broken, the other errors of that call only follow from it.
  std::string at_call(const Diagnostic& one, const std::vector<Entry>& calls) {
    const Entry& call = calls.front();
    const std::string rule = rule_in(one.head.words);
    if ((rule.empty() && with_rules_.contains(call.place)) || !told_.insert(call.place + rule).second) return {};
    std::string text = fmt::format("{}: {}{}\n{}", call.place, rule.empty() ? one.head.words : "error: " + rule,
                                   kernel_around(calls), quoted(call));
    const std::vector<Entry>& chain = build_.compiler.is_clang ? one.notes : one.context;
    const auto instance = std::ranges::find_if(
        chain, [](const Entry& entry) { return entry.words.find("n instantiation of") != std::string::npos; });
    if (instance != chain.end()) text += short_note({{}, 0, one.head.place, instance->words, {}});
    for (const Entry& note : one.notes) {
      if (note.words.starts_with("note: the comparison reduces to")) text += short_note(note);
    }
    for (std::size_t index = 1; index < calls.size() && index <= kMostNotes; ++index)
      text += fmt::format("{}: note: called from here\n", calls[index].place);
    return text;
  }

  std::string kernel_around(const std::vector<Entry>& calls) const {
    const auto line_of = [this](std::size_t token) {
      const std::string place = source_.place_of(token);
      return std::stoi(place.substr(place.rfind(':') + 1));
    };
    for (const Entry& call : calls) {
      for (const KernelDeclaration& kernel : kernels_) {
        if (source_.file_of(*kernel.body) == call.file && line_of(*kernel.body) <= call.line &&
            call.line <= line_of(source_.partner(*kernel.body)))
          return fmt::format(" (in the kernel {})", kernel.name);
      }
    }
    return {};
  }

  static std::string quoted(const Entry& call) {
    std::ifstream file(call.file);
    std::string line;
    for (int number = 0; number < call.line; ++number) std::getline(file, line);
    return file ? fmt::format("{:>5} | {}\n", call.line, line.substr(0, line.find('\r'))) : "";
  }

  const Build& build_;
  SourceEditor source_;
  std::vector<KernelDeclaration> kernels_;
  std::set<std::string> with_rules_;
  std::set<std::string> told_;
};

}  // namespace

void print_diagnostics(const Build& build, const std::string& output, std::string_view preprocessed) {
  if (output.empty() || build.line.shows_all_errors) return fmt::print(stderr, "{}", output);
  std::string rest;
  const std::vector<Diagnostic> all = diagnostics_in(output, rest);
  const bool has_error = std::ranges::any_of(all, &Entry::is_error, &Diagnostic::head);
  const std::string refusal = has_error ? refusal_behind(output, preprocessed) : "";
  fmt::print(stderr, "{}", refusal.empty() ? Condenser(build, preprocessed).text_of(all) + rest : refusal);
}

}  // namespace tilepod::toolchain
