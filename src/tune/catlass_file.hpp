// One kernel in a user's catlass_kernel.asc: its configuration, and the edits that give it another.
#pragma once

#include "tune/alias_file.hpp"
#include "tune/catlass.hpp"

namespace tilepod::tune {

/// All members throw std::invalid_argument for what they do not understand, with its line.
class CatlassFile {
 public:
  /// `kernel_alias` may be empty if the file has one kernel, which may have an alias in each arm of an `if`.
  CatlassFile(const std::string& path, std::string text, const std::string& kernel_alias);

  /// Takes the arm that the program takes for this shape.
  void choose_arm(const Problem& problem);

  const std::string& text() const { return file_.text(); }
  std::string_view kernel_alias() const { return alias_->name; }
  const CatlassKernel& kernel() const { return *kernel_; }
  int line() const { return file_.line_of(alias_->name); }
  bool is_for_950() const;

  GemmConfig config() const;
  Type type() const;
  MatrixLayout layout(int operand) const;
  /// Why CATLASS would not compile it, or would compute it wrongly. Empty if there is no such reason.
  std::string flaw(const Problem& problem) const;
  /// The choices that its host code depends on.
  Pins pins() const;

  /// The whole text with `config`, which must keep to `pins`. Other kernels of the file stay as they are.
  std::string edited(const Problem& problem, const GemmConfig& config) const;

 private:
  struct Edit {
    std::string_view part;
    std::string text;
  };

  const Term& argument(const Term& term, std::size_t index) const;
  const Term& block_argument() const;
  const Term& swizzle_argument() const;
  const Term& block_mmad(std::size_t index) const { return argument(file_.resolve(block_argument()), index); }
  const Term& operand_type(int operand) const;
  const Term& compute_length() const;
  void check_stages(const Term& policy) const;
  [[noreturn]] void ask_for_choice(const std::vector<const Alias*>& kernels) const;
  int number(const Term& term) const;
  ops::TileShape tile(const Term& term) const;
  bool is_shared(const Alias* alias) const { return shared_.contains(alias); }
  const Term& own_definition(const Term& term) const;
  Edit with_numbers(const Term& use, const std::vector<int>& numbers) const;
  void repeat_in_twins(Edit edit, std::vector<Edit>& edits) const;
  GemmFamily family() const;
  Edit include_for(const CatlassKernel& kernel) const;

  AliasFile file_;
  std::vector<const Alias*> candidates_;
  std::vector<const Alias*> arms_;  // all aliases of the chosen kernel
  const Alias* alias_ = nullptr;
  const CatlassKernel* kernel_ = nullptr;
  std::set<const Alias*> shared_;  // with the file's other kernels
};

}  // namespace tilepod::tune
