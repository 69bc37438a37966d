#include "toolchain/device_pass.hpp"

#include "toolchain/diagnostics.hpp"
#include "toolchain/files.hpp"

namespace tilepod::toolchain {

QuietRun::QuietRun(const Arguments& command, ScratchFolder& scratch)
    : errors_(scratch.new_file("errors")), process_(joined(command, {"-w"}), {.errors = errors_}) {}

int QuietRun::wait(const Build& build, std::string_view preprocessed) {
  const int status = process_.wait();
  if (status != 0) print_diagnostics(build, read_file(errors_), preprocessed);
  return status;
}

DevicePass::DevicePass(Build& build, Arguments compiler, const Preprocessed& text, RewriteOptions options)
    : build_(build),
      compiler_(with_device_flags(build, std::move(compiler))),
      text_(text),
      options_(std::move(options)),
      object_(build.scratch.new_file("device.o")) {
  if (options_.is_ascend_c) append(compiler_, Compiler::ascend_c_flags());
  const Arguments kernels_only = build.compiler.kernels_only_flags();
  options_.hides_main = !kernels_only.empty() || options_.is_ascend_c;
  input_.emplace(build, joined(compiler_, kernels_only), text, options_);
}

int DevicePass::wait() {
  if (const int status = compilation_->wait(build_, text_.whole()); status != 0) return status;
  variables_ = find_kernel_variables(object_);
  if (!options_.hides_main || (variables_.shared.empty() && variables_.file_local.empty())) return 0;
  // Few kernels use a variable. Those that do need a copy in which it has its real linkage.
  options_.hides_main = false;
  input_.emplace(build_, compiler_, text_, options_);
  start();
  return wait();
}

void DevicePass::start() { compilation_.emplace(joined(input_->command(), {"-c", "-o", object_}), build_.scratch); }

Arguments with_device_flags(const Build& build, Arguments compiler) {
  // With this flag clang reaches variables through local aliases, which the host's definitions could not replace.
  std::erase(compiler, "-fno-semantic-interposition");
  append(compiler, build.compiler.device_flags());
  if (build.line.hooks) append(compiler, build.compiler.hook_flags());
  if (build.line.is_strict) append(compiler, build.compiler.frame_size_flags());
  return compiler;
}

}  // namespace tilepod::toolchain
