#include "mend/code.hpp"

#include "events/spelling.hpp"
#include "toolchain/arguments.hpp"

namespace tilepod::mend {
namespace {

using isa::Pipe;
using ordering::Kind;
using toolchain::is_one_of;

bool has_hard_event(Pipe source, Pipe destination) {
  return !is_one_of(events::hard_event_name(source, destination),
                    {"HardEvent::S_M", "HardEvent::S_MTE1", "HardEvent::S_FIX", "HardEvent::M_MTE3",
                     "HardEvent::MTE1_S", "HardEvent::MTE3_M", "HardEvent::V_FIX", "HardEvent::FIX_V"});
}

/// Such an expression cannot be repeated, since it would then count twice.
bool has_side_effect(std::string_view text) { return text.find("++") != text.npos || text.find("--") != text.npos; }

bool is_name(std::string_view token) {
  return (std::isalpha(static_cast<unsigned char>(token.front())) != 0 || token.front() == '_') &&
         !is_one_of(token, {"if", "while", "return", "else"});
}

}  // namespace

Code::Code(SourceFile& file)
    : statements_(file.statements()),
      is_ascend_c_((statements_.has_words({"AscendC"}) || statements_.has_words({"LocalTensor"})) &&
                   (statements_.has_words({"SetFlag"}) || !statements_.has_words({"set_flag"}))),
      scope_(statements_.has_words({"using", "namespace", "AscendC"}) ? "" : "AscendC::") {}

std::string Code::sync(const ordering::Sync& sync, std::string_view id) const {
  const Pipe source = pipe_of(sync.lane);
  const Pipe destination = pipe_of(sync.destination);
  const events::Spelling spelling{is_ascend_c_ && (!sync.is_flag() || has_hard_event(source, destination))};
  const std::string scope = spelling.is_ascend_c ? scope_ : "";
  if (!sync.is_flag()) return scope + spelling.barrier(sync.kind == Kind::FullBarrier ? Pipe::All : source) + ";";
  const char* name = sync.kind == Kind::Set ? spelling.set_flag() : spelling.wait_flag();
  const bool needs_cast = !spelling.is_ascend_c && id.find("event_t") == id.npos;
  const std::string number = id.empty()   ? fmt::format("EVENT_ID{}", sync.id)
                             : needs_cast ? fmt::format("static_cast<event_t>({})", id)
                                          : std::string(id);
  if (!spelling.is_ascend_c) return fmt::format("{}{};", name, spelling.flag(source, destination, number));
  return fmt::format("{0}{1}<{0}{2}>({3});", scope, name, events::hard_event_name(source, destination), number);
}

std::string Code::fence() const {
  return is_ascend_c_ ? fmt::format("{0}DataSyncBarrier<{0}MemDsbT::DDR>();", scope_) : "dsb(DSB_DDR);";
}

/// The first token of the name, with its members and subscripts, that ends at `last`.
std::size_t Code::start_of_operand(std::size_t last, std::size_t first) const {
  for (std::size_t at = first; at < last; ++at) {
    std::size_t end = at;
    while (is_name(statements_.token(at)) && end < last) {
      const std::string_view next = statements_.token(end + 1);
      if (next != "[" && !is_one_of(next, {".", "->"})) break;
      end = next == "[" ? statements_.closing(end + 1) : end + 2;
    }
    if (end == last) return at;
  }
  return last;
}

std::optional<std::string> Code::clean_line(const Statement& statement, bool is_store) const {
  std::set<std::string> addresses;
  const std::size_t first = statement.first;
  const std::optional<std::size_t> assignment = statements_.find(statement, "=");
  const std::size_t begin = !is_store && assignment ? *assignment + 1 : first;
  const std::size_t end = is_store && assignment ? *assignment : statement.last;
  for (std::size_t at = begin; at < end; ++at) {
    const std::string_view token = statements_.token(at);
    const bool follows_operand =
        at > first && (is_name(statements_.token(at - 1)) || is_one_of(statements_.token(at - 1), {")", "]"}));
    if (token == "[" && follows_operand) {
      const std::size_t last = statements_.closing(at);
      addresses.insert(fmt::format("&{}", statements_.text_of(start_of_operand(last, begin), last)));
      at = last;
    } else if (token == "*" && !follows_operand && is_name(statements_.token(at + 1))) {
      std::size_t last = at + 1;
      while (last + 2 < end && is_one_of(statements_.token(last + 1), {".", "->"})) last += 2;
      if (is_one_of(statements_.token(last + 1), {"<", "(", "[", "::"})) return std::nullopt;
      addresses.emplace(statements_.text_of(at + 1, last));
    } else if (token == (is_store ? "SetValue" : "GetValue") && at > first + 1 && statements_.token(at + 1) == "(") {
      std::size_t last = statements_.closing(at + 2);
      while (last + 1 < statements_.closing(at + 1) && statements_.token(last + 1) != ",")
        last = statements_.closing(last + 1);
      addresses.insert(fmt::format("{}.GetPhyAddr({})", statements_.text_of(start_of_operand(at - 2, begin), at - 2),
                                   statements_.text_of(at + 2, last)));
    }
  }
  if (addresses.size() != 1 || has_side_effect(*addresses.begin())) return std::nullopt;
  return fmt::format("dcci((__gm__ void*){}, SINGLE_CACHE_LINE);", *addresses.begin());
}

std::optional<std::string> Code::twin_of(const Statement& statement) const {
  if (!last_argument(statement)) return std::nullopt;
  static constexpr std::array<std::string_view, 4> kNames = {"set_flag", "wait_flag", "SetFlag", "WaitFlag"};
  for (std::size_t index = 0; index < kNames.size(); ++index) {
    const std::optional<std::size_t> name = statements_.find(statement, kNames[index]);
    if (!name) continue;
    return std::string(statements_.text_of(statement.first, statement.last))
        .replace(statements_.begin_of(*name) - statements_.begin_of(statement.first), kNames[index].size(),
                 kNames[index ^ 1]);
  }
  return std::nullopt;
}

std::optional<std::string_view> Code::last_argument(const Statement& statement) const {
  std::size_t open = statement.first;
  while (open < statement.last && statements_.closing(open) != statement.last - 1) open = statements_.closing(open) + 1;
  const bool is_call =
      statement.form == Statement::Form::Simple && open + 2 < statement.last && statements_.token(open) == "(";
  if (!is_call || statements_.find({statement.form, statement.first, open, -1, 0}, ";")) return std::nullopt;
  std::size_t first = open + 1;
  for (std::size_t at = first; at < statement.last - 1; at = statements_.closing(at) + 1) {
    if (statements_.token(at) == ",") first = at + 1;
  }
  const std::string_view text = statements_.text_of(first, statement.last - 2);
  return has_side_effect(text) ? std::nullopt : std::optional(text);
}

}  // namespace tilepod::mend
