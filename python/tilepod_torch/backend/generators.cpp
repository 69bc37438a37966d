#include "generators.hpp"

#include <ATen/CPUGeneratorImpl.h>

#include <map>

#include "devices.hpp"

namespace tilepod::npu {
namespace {

/// On the chip, one seed does not give the CPU's numbers.
constexpr uint64_t kSalt = 0x6e7075;

struct Generator final : c10::GeneratorImpl {
  Generator(c10::Device device, at::Generator numbers)
      : GeneratorImpl(device, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)), cpu(std::move(numbers)) {}

  void set_current_seed(uint64_t seed) override { cpu.set_current_seed(seed ^ kSalt); }
  uint64_t current_seed() const override { return cpu.current_seed() ^ kSalt; }
  uint64_t seed() override { return cpu.seed() ^ kSalt; }
  void set_offset(uint64_t offset) override { cpu.set_offset(offset); }
  uint64_t get_offset() const override { return cpu.get_offset(); }
  void set_state(const c10::TensorImpl& state) override { cpu.unsafeGetGeneratorImpl()->set_state(state); }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override { return cpu.getIntrusivePtr()->get_state(); }
  Generator* clone_impl() const override { return new Generator(device(), cpu.clone()); }

  at::Generator cpu;
};

}  // namespace

at::Generator new_generator(c10::DeviceIndex device) {
  return at::make_generator<Generator>(c10::Device(kNpu, device),
                                       at::detail::createCPUGenerator(c10::default_rng_seed_val ^ kSalt));
}

const at::Generator& default_generator(c10::DeviceIndex device) {
  static std::mutex mutex;
  static auto& generators = *new std::map<int, at::Generator>;
  if (device < 0) device = current_device().index();
  const std::lock_guard guard(mutex);
  at::Generator& generator = generators[device];
  if (!generator.defined()) generator = new_generator(device);
  return generator;
}

at::Generator on_cpu(const at::Generator& generator) {
  TORCH_CHECK(generator.device().type() == kNpu, "Expected a 'npu' device type for generator but found '",
              generator.device().type(), "'");
  return generator.get<Generator>()->cpu;
}

}  // namespace tilepod::npu
