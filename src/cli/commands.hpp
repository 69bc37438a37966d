// The subcommands, each with its options and its action.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>

#include "toolchain/installation.hpp"

namespace tilepod::cli {

/// The first word that is no option, or the first after `--`, starts the user's command. `program_of` returns it.
inline void accept_program(CLI::App& command) {
  command.prefix_command();
  // CLI11 hands what follows `--` to the parent, which must still refuse stray words before the subcommand.
  command.preparse_callback([parent = command.get_parent()](std::size_t /*words*/) {
    parent->prefix_command(parent->remaining_size() == 0);
  });
}

inline std::vector<std::string> program_of(const CLI::App& command) {
  std::vector<std::string> words = command.remaining();
  std::ranges::copy(command.get_parent()->remaining(), std::back_inserter(words));
  return words;
}

/// For a program that is a source file.
inline void add_build_options(CLI::App& command, std::vector<std::string>& flags) {
  for (const auto& [flag, purpose] : {std::pair{"-D", "Define a macro when the source file is built"},
                                      {"-I", "Search this folder for its headers"}}) {
    const auto add = [&flags, flag = std::string(flag)](const std::vector<std::string>& values) {
      for (const std::string& value : values) flags.push_back(flag + value);
    };
    command.add_option_function<std::vector<std::string>>(flag, add, purpose)->allow_extra_args(false);
  }
  command.add_flag_callback(
      "--strict", [&flags] { flags.emplace_back("--strict"); }, "Refuse in it what would not build for an NPU");
}

class Commands {
 public:
  /// An action returns the exit status. What it throws is shown, and counts as bad usage.
  template <typename Options>
  using Action = int (*)(const toolchain::Installation&, const Options&);

  Commands(CLI::App& app, toolchain::Installation installation) : app_(app), installation_(std::move(installation)) {}

  /// Returns the subcommand, and the options that its flags are to fill.
  template <typename Options>
  std::pair<CLI::App&, Options&> add(const std::string& name, const std::string& purpose, Action<Options> action) {
    const auto options = std::make_shared<Options>();
    CLI::App* command = app_.add_subcommand(name, purpose);
    actions_[command] = [this, options, action] { return action(installation_, *options); };
    return {*command, *options};
  }

  /// After parsing. Empty if no subcommand was given.
  std::optional<int> run() const {
    for (const auto& [command, action] : actions_) {
      if (command->parsed()) return action();
    }
    return std::nullopt;
  }

 private:
  CLI::App& app_;
  toolchain::Installation installation_;
  std::map<const CLI::App*, std::function<int()>> actions_;
};

}  // namespace tilepod::cli
