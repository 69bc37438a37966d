// The constant expressions and conditions of an AliasFile.
#include <charconv>
#include <map>

#include "toolchain/arguments.hpp"
#include "tune/alias_file.hpp"

namespace tilepod::tune {

using toolchain::is_one_of;

/// What it does not understand has no value, and neither has what depends on that.
class AliasFile::Evaluator {
 public:
  using Value = std::optional<std::int64_t>;

  static Value of(const AliasFile& file, std::size_t first, std::size_t end, const Variables& variables = {}) {
    if (file.depth_ == 0) file.steps_ = 0;
    Evaluator evaluator(file, first, end, variables);
    const Value value = evaluator.binary(0);
    return evaluator.at_ == end ? value : Value();
  }

 private:
  // Constants that double each other would otherwise take for ever.
  static constexpr int kMostSteps = 1000;
  static constexpr int kMostDepth = 64;

  Evaluator(const AliasFile& file, std::size_t first, std::size_t end, const Variables& variables)
      : file_(file), variables_(variables), at_(first), end_(end) {}

  std::string_view peek(std::size_t ahead = 0) const { return at_ + ahead < end_ ? file_.token(at_ + ahead) : ""; }
  bool take(std::string_view token) { return peek() == token && ++at_ != 0; }

  /// The tokenizer keeps the halves of some operators apart.
  std::string next_operator() const {
    const bool is_pair = (is_one_of(peek(), {"&", "|"}) && peek(1) == peek()) || (peek() == ">" && peek(1) == "=");
    return std::string(peek()) + std::string(is_pair ? peek(1) : "");
  }

  Value binary(int weakest) {
    static const std::map<std::string, int> strengths = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3},
                                                         {"<", 4},  {">", 4},  {"<=", 4}, {">=", 4},
                                                         {"+", 5},  {"-", 5},  {"*", 6},  {"/", 6}};
    Value left = operand();
    for (;;) {
      const auto found = strengths.find(next_operator());
      if (found == strengths.end() || found->second <= weakest) return left;
      at_ += found->first == peek() ? 1 : 2;
      left = combined(found->first, left, binary(found->second));
    }
  }

  static Value combined(const std::string& op, Value left, Value right) {
    if (op == "&&" && (left == 0 || right == 0)) return 0;
    if (op == "||" && (left.value_or(0) != 0 || right.value_or(0) != 0)) return 1;
    if (!left || !right || std::max(std::abs(*left), std::abs(*right)) > INT32_MAX || (op == "/" && right == 0))
      return {};
    const auto [a, b] = std::pair(*left, *right);
    if (op == "&&" || op == "||") return op == "&&" ? 1 : 0;
    if (is_one_of(op, {"+", "-", "*", "/"})) return op == "+" ? a + b : op == "-" ? a - b : op == "*" ? a * b : a / b;
    const bool holds = op == "!=" ? a != b : a == b ? op.ends_with('=') : op.starts_with(a < b ? '<' : '>');
    return holds ? 1 : 0;
  }

  Value operand() {
    if (++file_.steps_ > kMostSteps || file_.depth_ == kMostDepth) return at_ = end_ + 1, Value();
    ++file_.depth_;
    const Value value = unguarded_operand();
    --file_.depth_;
    return value;
  }

  Value unguarded_operand() {
    if (take("!")) return combined("==", operand(), 0);
    if (take("(")) {
      const Value inner = binary(0);
      return take(")") ? inner : Value();
    }
    if (take("sizeof") && take("(")) {
      const Value size = size_of(file_.follow(name()).name);
      return take(")") ? size : Value();
    }
    while (peek(1) == "::") at_ += 2;
    if (is_one_of(peek(), {"is_same_v", "is_void_v"})) return asks_about_types();
    Term word = name();
    if (const Alias* constant = file_.alias_named_by(word); constant != nullptr && !is_one_of(peek(), {".", "("})) {
      if (const Value value = of(file_, constant->term.first_token, constant->term.end_token)) return value;
    }
    while (take(".") || take("->")) word = name();
    if (take("(") && !take(")")) return {};
    return literal(word.name);
  }

  Term name() {
    Term term{.first_token = at_};
    for (; peek(1) == "::"; at_ += 2) term.is_qualified = true;
    term.text = term.name = peek();
    ++at_;
    return term;
  }

  Value literal(std::string_view word) const {
    if (is_one_of(word, {"true", "false"})) return word == "true" ? 1 : 0;
    std::int64_t value = 0;
    // CATLASS's TLA has constants such as _128.
    const auto [end, error] = std::from_chars(word.begin() + (word.starts_with('_') ? 1 : 0), word.end(), value);
    if (error == std::errc() && std::string_view(end, word.end()).find_first_not_of("uUlL") == std::string_view::npos)
      return value;
    return variables_ ? variables_(word) : Value();
  }

  Value asks_about_types() {
    const bool has_two = name().name == "is_same_v";
    if (!take("<")) return {};
    const Term first = name();
    const Term second = has_two && take(",") ? name() : Term{.name = "void", .is_qualified = true};
    const Term& one = file_.follow(first);
    const Term& other = file_.follow(second);
    // A name that this file does not define could stand for anything.
    const auto is_known = [](const Term& type) {
      return type.is_plain && type.arguments.empty() &&
             (size_of(type.name) || is_one_of(type.name, {"void", "RowMajor", "ColumnMajor", "zN", "nZ", "zZ", "nN"}));
    };
    if (!take(">") || !is_known(one) || !is_known(other)) return {};
    return one.name == other.name ? 1 : 0;
  }

  static Value size_of(std::string_view type) {
    if (is_one_of(type, {"int8_t", "uint8_t"})) return 1;
    if (is_one_of(type, {"half", "bfloat16_t", "fp16_t"})) return 2;
    return is_one_of(type, {"float", "int32_t", "uint32_t"}) ? Value(4) : Value();
  }

  const AliasFile& file_;
  const Variables& variables_;
  std::size_t at_;
  std::size_t end_;
};

std::optional<std::int64_t> AliasFile::value_of(const Term& term) const {
  return Evaluator::of(*this, term.first_token, term.end_token);
}

bool AliasFile::may_be_reached(const Alias& alias, const Variables& variables) const {
  constexpr int kMostBranches = 32;
  std::size_t index = scopes_[alias.scope].branch;
  for (int count = 0; index != kNoBranch && count < kMostBranches; ++count, index = branches_[index].outer) {
    const Branch& branch = branches_[index];
    const auto value = Evaluator::of(*this, branch.first_token, branch.end_token, variables);
    if (value && (*value != 0) != branch.holds) return false;
  }
  return true;
}

}  // namespace tilepod::tune
