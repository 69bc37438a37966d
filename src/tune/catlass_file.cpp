#include "tune/catlass_file.hpp"

#include <fmt/format.h>

#include <algorithm>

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
  std::vector<const Alias*> kernels;
  for (const Alias& alias : file_.aliases()) {
    if (!is_kernel(alias)) continue;
    kernels.push_back(&alias);
    if (kernel_alias.empty() || kernel_alias == alias.name || kernel_alias == alias.term.name ||
        kernel_alias == std::to_string(file_.line_of(alias.name)))
      candidates_.push_back(&alias);
  }
  if (kernels.empty()) {
    throw std::invalid_argument(
        path + " has no alias of a CATLASS kernel, such as `using MatmulKernel = Gemm::Kernel::BasicMatmul<...>`");
  }
  if (candidates_.empty()) ask_for_choice(kernels);
  alias_ = candidates_.front();
  const auto is_arm = [this](const Alias* other) {
    return other == alias_ || (other->name == alias_->name && other->term.name == alias_->term.name &&
                               file_.is_in_branch(*other) && file_.is_in_branch(*alias_));
  };
  if (!std::ranges::all_of(candidates_, is_arm)) ask_for_choice(kernels);
  kernel_ = catlass_kernel(alias_->term.name);
  if (kernel_ == nullptr)
    file_.refuse(alias_->name, fmt::format("tilepod does not understand the kernel class {}", alias_->term.name));
  for (const Alias* other : kernels) is_arm(other) ? arms_.push_back(other) : shared_.merge(file_.reach(other->term));
}

void CatlassFile::ask_for_choice(const std::vector<const Alias*>& kernels) const {
  std::vector<std::string> listed;
  listed.reserve(kernels.size());
  for (const Alias* alias : kernels)
    listed.push_back(fmt::format("{} (line {})", alias->name, file_.line_of(alias->name)));
  throw std::invalid_argument(fmt::format("{} has the kernels {}; choose one with --kernel, by its alias or its line",
                                          file_.path(), fmt::join(listed, ", ")));
}

void CatlassFile::choose_arm(const Problem& problem) {
  // As CATLASS's examples name and decide it.
  const auto needs_padding = [&problem](std::int64_t line_bytes) {
    return line_bytes % 512 != 0 || line_bytes / problem.in_bytes() > UINT16_MAX ? 1 : 0;
  };
  const Variables variables = [&](std::string_view word) -> std::optional<std::int64_t> {
    if (word.ends_with("NeedPaddingA") || word.ends_with("NeedPaddingB"))
      return needs_padding(word.ends_with('A') ? problem.line_bytes_of_a() : problem.line_bytes_of_b());
    const std::size_t axis = word.size() == 1 ? std::string_view("mnkMNK").find(word) : std::string_view::npos;
    return axis != std::string_view::npos ? std::optional(std::array{problem.m, problem.n, problem.k}[axis % 3])
                                          : std::nullopt;
  };
  std::vector<const Alias*> reached = candidates_;
  if (reached.size() > 1)
    std::erase_if(reached, [&](const Alias* arm) { return !file_.may_be_reached(*arm, variables); });
  if (reached.size() != 1) ask_for_choice(reached.empty() ? candidates_ : reached);
  alias_ = reached.front();
}

bool CatlassFile::is_for_950() const {
  if (!kernel_->is_tla()) return false;
  const Term& policy = file_.resolve(block_mmad(0));
  return policy.name.find("AtlasA2") == std::string_view::npos && file_.resolve(argument(policy, 0)).name != "AtlasA2";
}

const Term& CatlassFile::argument(const Term& term, std::size_t index) const {
  if (index < term.arguments.size()) return term.arguments[index];
  file_.refuse(term.text,
               fmt::format("tilepod does not understand '{}', which should have at least {} template arguments",
                           term.name, index + 1));
}

const Term& CatlassFile::block_argument() const { return argument(alias_->term, kernel_->block_index()); }

const Term& CatlassFile::swizzle_argument() const { return argument(alias_->term, kernel_->block_index() + 2); }

int CatlassFile::number(const Term& term) const {
  const Term& given = file_.follow(term);
  if (given.name == "Int" && given.arguments.size() == 1) return number(given.arguments[0]);
  const std::optional<std::int64_t> value = file_.value_of(given);
  if (value && std::abs(*value) <= INT32_MAX) return static_cast<int>(*value);
  file_.refuse(given.text, fmt::format("tilepod does not understand '{}', which should be a whole number",
                                       given.text.substr(0, 120)));
}

/// The rules for tiles are those of two stages in each buffer, and no bias.
void CatlassFile::check_stages(const Term& policy) const {
  static constexpr std::array<std::pair<std::size_t, int>, 6> kUsual = {
      {{3, 1}, {4, 0}, {5, 2}, {6, 2}, {7, 2}, {8, 2}}};
  for (const auto& [index, usual] : kUsual) {
    if (policy.name != "MmadPingpong" || index >= policy.arguments.size() || number(policy.arguments[index]) == usual)
      continue;
    file_.refuse(policy.arguments[index].text, fmt::format("tilepod understands {} only with {} for '{}'", policy.name,
                                                           usual, policy.arguments[index].text));
  }
  const Term& block = file_.resolve(block_argument());
  constexpr std::size_t kBias = 6;
  if (block.arguments.size() > kBias && file_.resolve(block.arguments[kBias]).name != "void")
    file_.refuse(block.arguments[kBias].text, "tilepod does not understand a kernel with a bias");
}

ops::TileShape CatlassFile::tile(const Term& term) const {
  const Term& shape = file_.resolve(term);
  return {number(argument(shape, 0)), number(argument(shape, 1)), number(argument(shape, 2))};
}

/// An optimized kernel that pads neither operand runs on cube cores alone, as the basic one does.
GemmFamily CatlassFile::family() const {
  if (kernel_->family != GemmFamily::Padding || kernel_->policy != GemmPolicy::Preload) return kernel_->family;
  const auto is_void = [this](std::size_t operand) {
    return file_.follow(argument(alias_->term, (kernel_->is_tla() ? 3 : 0) + operand)).name == "void";
  };
  return is_void(0) && is_void(1) ? GemmFamily::Basic : GemmFamily::Padding;
}

GemmConfig CatlassFile::config() const {
  GemmConfig config{family(), kernel_->policy, tile(block_mmad(1)), tile(block_mmad(2))};
  const Term& policy = file_.resolve(block_mmad(0));
  if (!policy.name.ends_with("Pingpong") && !policy.name.ends_with("Preload")) {
    file_.refuse(policy.text, fmt::format("tilepod does not understand the policy {}", policy.name));
  }
  check_stages(policy);
  config.policy = policy.name.ends_with("Preload") ? GemmPolicy::Preload : GemmPolicy::PingPong;
  config.shuffles_k =
      config.policy != GemmPolicy::Preload || (policy.arguments.size() > 1 && number(policy.arguments[1]) != 0);
  const Term& swizzle = file_.resolve(swizzle_argument());
  if (!swizzle.name.ends_with("GemmIdentityBlockSwizzle")) {
    file_.refuse(swizzle.text, fmt::format("tilepod does not understand the scheduler {}", swizzle.name));
  }
  config.swizzle = {swizzle.arguments.empty() ? 1 : number(swizzle.arguments[0]),
                    swizzle.arguments.size() < 2 ? 0 : number(swizzle.arguments[1])};
  return config;
}

/// A GemmType, or in TLA an element or a tensor of them.
const Term& CatlassFile::operand_type(int operand) const { return file_.resolve(block_mmad(3 + operand)); }

Type CatlassFile::type() const {
  const Term* inner = &operand_type(0);
  while (!inner->arguments.empty()) inner = &file_.resolve(inner->arguments[0]);
  const Term& element = *inner;
  const std::array<std::string_view, 4> names = {"half", "bfloat16_t", "float", "int8_t"};
  const auto* found = std::ranges::find(names, element.name);
  if (found != names.end()) return static_cast<Type>(found - names.begin());
  file_.refuse(element.text,
               fmt::format("tilepod does not understand the element type {}; give --dtype", element.name));
}

MatrixLayout CatlassFile::layout(int operand) const {
  const Term* given = &file_.resolve(kernel_->is_tla() ? argument(file_.resolve(block_mmad(7)), 2 + 2 * operand)
                                                       : argument(operand_type(operand), 1));
  if (given->name == "LayoutAfterPadding" && given->is_qualified) {
    const Term builder = file_.word_at(given->end_token - 3);
    given = &file_.resolve(argument(file_.resolve(builder), 3));
  }
  const Term& layout = *given;
  if (layout.name.ends_with("RowMajor")) return MatrixLayout::RowMajor;
  if (layout.name.ends_with("ColumnMajor")) return MatrixLayout::ColumnMajor;
  if (layout.name == "zN") return MatrixLayout::Nz;
  file_.refuse(layout.text, fmt::format("tilepod does not understand the layout {}; give --layout-{}", layout.text,
                                        operand == 0 ? 'a' : 'b'));
}

const Term& CatlassFile::compute_length() const {
  const Term& epilogue = file_.resolve(argument(alias_->term, 1));
  return argument(file_.resolve(argument(epilogue, 4)), 2);
}

std::string CatlassFile::flaw(const Problem& problem) const {
  const GemmConfig present = config();
  if (present.policy != kernel_->policy)
    return fmt::format("It does not compile: {} takes the other DispatchPolicy", kernel_->name);
  if (!problem.is_in_catlass(present)) {
    file_.refuse(
        alias_->name,
        fmt::format("{} cannot pad an operand in NZ; take OptimizedMatmul, with void for that operand's padding",
                    kernel_->name));
  }
  if (kernel_->family != GemmFamily::Epilogue || number(compute_length()) >= compute_length_for(present.l1)) return {};
  return fmt::format("It computes wrongly: its epilogue takes {} elements at a time, but half a block has {}",
                     number(compute_length()), compute_length_for(present.l1));
}

Pins CatlassFile::pins() const {
  const bool may_change_policy = kernel_->family == GemmFamily::Basic && !kernel_->is_tla();
  return {family(), may_change_policy ? std::nullopt : std::optional(kernel_->policy), {}, {}, {}};
}

/// The furthest term along the aliases that no other kernel depends on.
const Term& CatlassFile::own_definition(const Term& term) const {
  const Term* own = &term;
  while (own->is_plain) {
    const Alias* alias = file_.alias_named_by(*own);
    const Term* next = alias == nullptr ? file_.chosen_by(*own) : is_shared(alias) ? nullptr : &alias->term;
    if (next == nullptr) break;
    own = next;
  }
  return *own;
}

CatlassFile::Edit CatlassFile::with_numbers(const Term& use, const std::vector<int>& numbers) const {
  const Term& shape = file_.resolve(use);
  std::vector<std::string> arguments;
  for (const int value : numbers) {
    const Term* like = shape.arguments.empty() ? nullptr : &file_.follow(shape.arguments[0]);
    const bool is_wrapped = like != nullptr && like->is_plain && (like->name == "Int" || like->name.starts_with('_'));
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

/// An alias may be declared twice in a scope, as long as both say the same.
void CatlassFile::repeat_in_twins(Edit edit, std::vector<Edit>& edits) const {
  const auto holds_edit = [&edit](const Alias& alias) {
    return alias.term.text.begin() <= edit.part.begin() && edit.part.end() <= alias.term.text.end();
  };
  const auto changed = std::ranges::find_if(file_.aliases(), holds_edit);
  if (changed == file_.aliases().end() || is_kernel(*changed)) return;
  for (const Alias& twin : file_.aliases()) {
    if (&twin == &*changed || twin.name != changed->name || twin.scope != changed->scope ||
        twin.term.text != changed->term.text)
      continue;
    edits.push_back(
        {twin.term.text.substr(edit.part.begin() - changed->term.text.begin(), edit.part.size()), edit.text});
  }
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
  if (kernel_->family == GemmFamily::Epilogue && number(compute_length()) != compute_length_for(config.l1)) {
    const Term& epilogue = argument(alias_->term, 1);
    const Term& operation = argument(file_.resolve(epilogue), 4);
    if (&own_definition(epilogue) != &file_.resolve(epilogue) ||
        &own_definition(operation) != &file_.resolve(operation))
      file_.refuse(epilogue.text, "another kernel uses its epilogue too; give this one its own first");
    edits.push_back({own_definition(compute_length()).text, std::to_string(compute_length_for(config.l1))});
  }
  if (config.policy != kernel_->policy) {
    for (const Alias* arm : arms_) edits.push_back({arm->term.name, catlass_kernel(config)->name});
    edits.push_back(include_for(*catlass_kernel(config)));
  }

  for (std::size_t index = edits.size(); index-- > 0;) repeat_in_twins(edits[index], edits);

  std::string result = text();
  std::ranges::sort(edits, std::greater(), [](const Edit& edit) { return edit.part.data(); });
  if (std::ranges::adjacent_find(edits, {}, [](const Edit& edit) { return edit.part.data(); }) != edits.end()) {
    file_.refuse(block_mmad(1).text, "the L1 and L0 tiles are one alias; give each its own first");
  }
  for (const Edit& edit : edits) result.replace(edit.part.data() - text().data(), edit.part.size(), edit.text);
  return result;
}

}  // namespace tilepod::tune
