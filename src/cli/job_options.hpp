// The options of the commands that run a program.
#pragma once

#include "cli/commands.hpp"
#include "jobs/run.hpp"

namespace tilepod::cli {

std::string usage_of(const char* name, const char* purpose);
void add_job_options(CLI::App& command, jobs::RunOptions& options);
CLI::Option* add_system_option(CLI::App& command, std::string& system);

}  // namespace tilepod::cli
