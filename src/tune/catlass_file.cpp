#include "tune/catlass_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tilepod::tune {
namespace {

/// CATLASS's kernel classes all have "Matmul" in their names, and take at least a block, an epilogue and a scheduler.
bool is_kernel(const Alias& alias) {
  return alias.term.name.find("Matmul") != std::string_view::npos && alias.term.arguments.size() >= 3;
}

std::string_view qualifier_of(const Term& term) { return {term.text.begin(), term.name.begin()}; }

}  // namespace

CatlassFile::CatlassFile(const std::string& path, std::string text, const std::string& kernel_alias)
    : file_(path, std::move(text)) {
  std::vector<const Alias*> chosen;
  std::vector<std::string> listed;
  for (const Alias& alias : file_.aliases()) {
    if (!is_kernel(alias)) continue;
    const std::string line = std::to_string(file_.line_of(alias.name));
    listed.push_back(fmt::format("{} (line {})", alias.name, line));
    if (kernel_alias.empty() || kernel_alias == alias.name || kernel_alias == alias.term.name || kernel_alias == line)
      chosen.push_back(&alias);
  }
  if (listed.empty()) {
    throw std::invalid_argument(
        path + " has no alias of a CATLASS kernel, such as `using MatmulKernel = Gemm::Kernel::BasicMatmul<...>`");
  }
  if (chosen.size() != 1) {
    throw std::invalid_argument(fmt::format("{} has the kernels {}; choose one with --kernel, by its alias or its line",
                                            path, fmt::join(listed, ", ")));
  }
  alias_ = chosen.front();
  kernel_ = catlass_kernel(alias_->term.name);
  if (kernel_ == nullptr)
    file_.refuse(alias_->name, fmt::format("tilepod does not understand the kernel class {}", alias_->term.name));
  for (const Alias& other : file_.aliases()) {
    if (is_kernel(other) && &other != alias_) shared_.merge(file_.reach(other.term));
  }
}

const Term& CatlassFile::argument(const Term& term, std::size_t index) const {
  if (index < term.arguments.size()) return term.arguments[index];
  file_.refuse(term.text,
               fmt::format("tilepod does not understand '{}', which should have at least {} template arguments",
                           term.name, index + 1));
}

const Term& CatlassFile::block_argument() const {
  const bool has_paddings = kernel_->family == GemmFamily::Padding && kernel_->policy == GemmPolicy::Preload;
  return argument(alias_->term, has_paddings ? 2 : 0);
}

const Term& CatlassFile::swizzle_argument() const {
  return argument(alias_->term, &block_argument() - alias_->term.arguments.data() + 2);
}

int CatlassFile::number(const Term& term) const {
  const Term& literal = file_.resolve(term);
  if (literal.name == "Int" && literal.arguments.size() == 1) return number(literal.arguments[0]);
  int value = 0;
  const auto [end, error] = std::from_chars(literal.name.begin(), literal.name.end(), value);
  if (error == std::errc() &&
      std::string_view(end, literal.name.end()).find_first_not_of("uUlL") == std::string_view::npos)
    return value;
  file_.refuse(literal.text,
               fmt::format("tilepod does not understand '{}', which should be a whole number", literal.text));
}

ops::TileShape CatlassFile::tile(const Term& term) const {
  const Term& shape = file_.resolve(term);
  return {number(argument(shape, 0)), number(argument(shape, 1)), number(argument(shape, 2))};
}

GemmConfig CatlassFile::config() const {
  GemmConfig config{kernel_->family, kernel_->policy, tile(block_mmad(1)), tile(block_mmad(2))};
  const Term& policy = file_.resolve(block_mmad(0));
  if (!policy.name.ends_with("Pingpong") && !policy.name.ends_with("Preload")) {
    file_.refuse(policy.text, fmt::format("tilepod does not understand the policy {}", policy.name));
  }
  config.policy = policy.name.ends_with("Preload") ? GemmPolicy::Preload : GemmPolicy::PingPong;
  config.shuffles_k = config.policy != GemmPolicy::Preload ||
                      (policy.arguments.size() > 1 && file_.resolve(policy.arguments[1]).name == "true");
  const Term& swizzle = file_.resolve(swizzle_argument());
  if (!swizzle.name.ends_with("GemmIdentityBlockSwizzle")) {
    file_.refuse(swizzle.text, fmt::format("tilepod does not understand the scheduler {}", swizzle.name));
  }
  config.swizzle = {swizzle.arguments.empty() ? 1 : number(swizzle.arguments[0]),
                    swizzle.arguments.size() < 2 ? 0 : number(swizzle.arguments[1])};
  return config;
}

Type CatlassFile::type() const {
  const Term& element = file_.resolve(is_for_950() ? block_mmad(3) : argument(file_.resolve(block_mmad(3)), 0));
  const std::array<std::string_view, 4> names = {"half", "bfloat16_t", "float", "int8_t"};
  const auto* found = std::ranges::find(names, element.name);
  if (found != names.end()) return static_cast<Type>(found - names.begin());
  file_.refuse(element.text,
               fmt::format("tilepod does not understand the element type {}; give --dtype", element.name));
}

MatrixLayout CatlassFile::layout(int operand) const {
  const Term& given = is_for_950() ? argument(file_.resolve(block_mmad(7)), 2 + 2 * operand)
                                   : argument(file_.resolve(block_mmad(3 + operand)), 1);
  const Term& layout = file_.resolve(given);
  if (layout.name.ends_with("RowMajor")) return MatrixLayout::RowMajor;
  if (layout.name.ends_with("ColumnMajor")) return MatrixLayout::ColumnMajor;
  if (layout.name == "zN") return MatrixLayout::Nz;
  file_.refuse(layout.text, fmt::format("tilepod does not understand the layout {}; give --layout-{}", layout.text,
                                        operand == 0 ? 'a' : 'b'));
}

Pins CatlassFile::pins() const {
  const bool may_change_policy = kernel_->family == GemmFamily::Basic && !is_for_950();
  return {kernel_->family, may_change_policy ? std::nullopt : std::optional(kernel_->policy), {}, {}, {}};
}

/// The furthest term along the aliases that no other kernel depends on.
const Term& CatlassFile::own_definition(const Term& term) const {
  const Term* own = &term;
  for (const Alias* alias = nullptr; (alias = file_.alias_named_by(*own)) != nullptr && !is_shared(alias);)
    own = &alias->term;
  return *own;
}

CatlassFile::Edit CatlassFile::with_numbers(const Term& use, const std::vector<int>& numbers) const {
  const Term& shape = file_.resolve(use);
  std::vector<std::string> arguments;
  for (const int value : numbers) {
    const Term* like = shape.arguments.empty() ? nullptr : &file_.resolve(shape.arguments[0]);
    const bool is_wrapped = like != nullptr && like->name == "Int";
    arguments.push_back(is_wrapped ? fmt::format("{}Int<{}>", qualifier_of(*like), value) : std::to_string(value));
  }
  return {own_definition(use).text,
          fmt::format("{}{}<{}>", qualifier_of(shape), shape.name, fmt::join(arguments, ", "))};
}

CatlassFile::Edit CatlassFile::include_for(const CatlassKernel& kernel) const {
  std::string_view before = std::string_view(text()).substr(text().starts_with("\xef\xbb\xbf") ? 3 : 0, 0);
  for (const std::string_view directive : file_.directives()) {
    if (directive.find(kernel.include()) != std::string_view::npos) return {before, ""};
    if (directive.find(kernel_->include()) != std::string_view::npos) before = directive.substr(0, 0);
  }
  return {before,
          fmt::format("#include \"{}\"{}\n", kernel.include(), text().find("\r\n") != std::string::npos ? "\r" : "")};
}

std::string CatlassFile::edited(const Problem& problem, const GemmConfig& config) const {
  const GemmConfig present = this->config();
  const auto numbers_of = [](const ops::TileShape& tile) { return std::vector{tile.m, tile.n, tile.k}; };
  std::vector<Edit> edits;
  if (numbers_of(config.l1) != numbers_of(present.l1))
    edits.push_back(with_numbers(block_mmad(1), numbers_of(config.l1)));
  if (numbers_of(config.l0) != numbers_of(present.l0))
    edits.push_back(with_numbers(block_mmad(2), numbers_of(config.l0)));
  if (config.policy != present.policy || config.shuffles_k != present.shuffles_k) {
    const std::string policy = policy_text(problem, config.policy);
    edits.push_back({own_definition(block_mmad(0)).text,
                     std::string(qualifier_of(file_.resolve(block_mmad(0)))) + policy.substr(policy.find("::") + 2)});
  }
  if (const Term& block = block_argument(); !edits.empty() && &own_definition(block) != &file_.resolve(block)) {
    file_.refuse(block.text,
                 fmt::format("another kernel uses {} too; give this one a BlockMmad of its own first", block.name));
  }
  if (config.swizzle.offset != present.swizzle.offset || config.swizzle.direction != present.swizzle.direction) {
    edits.push_back(with_numbers(swizzle_argument(), {config.swizzle.offset, config.swizzle.direction}));
  }
  if (config.policy != kernel_->policy) {
    edits.push_back({alias_->term.name, catlass_kernel(config)->name});
    edits.push_back(include_for(*catlass_kernel(config)));
  }

  std::string result = text();
  std::ranges::sort(edits, std::greater(), [](const Edit& edit) { return edit.part.data(); });
  if (std::ranges::adjacent_find(edits, {}, [](const Edit& edit) { return edit.part.data(); }) != edits.end()) {
    file_.refuse(block_mmad(1).text, "the L1 and L0 tiles are one alias; give each its own first");
  }
  for (const Edit& edit : edits) result.replace(edit.part.data() - text().data(), edit.part.size(), edit.text);
  return result;
}

}  // namespace tilepod::tune
