#include "support.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "tilepod/half.hpp"

extern "C" HcclResult HcclAllocComResourceByTiling(HcclComm comm, void* stream, void* tiling, void** context);

namespace {

void check(int code) {
  if (code != 0) throw std::runtime_error("a host call failed with " + std::to_string(code));
}

template <typename T>
T read_as(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string line_of_file(const std::string& path, int number) {
  std::ifstream file(path);
  std::string line;
  while (number-- > 0) std::getline(file, line);
  return line;
}

class ErrorMatcher {
 public:
  using is_gtest_matcher = void;

  ErrorMatcher(std::string instruction, std::vector<std::string> words)
      : instruction_(std::move(instruction)), words_(std::move(words)) {}

  bool MatchAndExplain(const std::string& message, std::ostream* /*explanation*/) const {
    const std::size_t folder = message.find("kernels/");
    if (folder == std::string::npos) return false;
    const std::size_t colon = message.find(':', folder);
    const std::string line =
        line_of_file(TESTS_FOLDER "/" + message.substr(folder, colon - folder), std::stoi(message.substr(colon + 1)));
    const auto is_said = [&](const std::string& word) { return message.find(word) != std::string::npos; };
    return line.find(instruction_) != std::string::npos && std::all_of(words_.begin(), words_.end(), is_said);
  }
  void DescribeTo(std::ostream* out) const {
    *out << "names a line with " << instruction_ << " and says";
    for (const std::string& word : words_) *out << " '" << word << "'";
  }
  void DescribeNegationTo(std::ostream* out) const { DescribeTo(&(*out << "never ")); }

 private:
  std::string instruction_;
  std::vector<std::string> words_;
};

}  // namespace

bool is_950() { return std::string(aclrtGetSocName()).starts_with("Ascend950"); }
void finish() { check(aclrtSynchronizeDevice()); }

double Elements::get(std::int64_t index) const {
  using enum ElementType;
  const std::uint8_t* element = &bytes.at(index * size_of(type));
  if (type == F16) return read_as<tilepod::Half>(element);
  if (type == BF16) return read_as<tilepod::BFloat16>(element);
  if (type == F32) return read_as<float>(element);
  std::uint64_t bits = 0;
  std::memcpy(&bits, element, size_of(type));
  if (name_of(type)[0] == 'u') return static_cast<double>(bits);
  const std::size_t unused_bits = 64 - 8 * size_of(type);
  return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
}

void Elements::set(std::int64_t index, double value) {
  using enum ElementType;
  const auto write = [&](auto typed) { std::memcpy(&bytes.at(index * size_of(type)), &typed, size_of(type)); };
  if (type == F16) return write(tilepod::Half(value).bits);
  if (type == BF16) return write(tilepod::BFloat16(value).bits);
  if (type == F32) return write(static_cast<float>(value));
  write(static_cast<std::int64_t>(value));
}

void Elements::copy(std::int64_t index, const Elements& from, std::int64_t from_index) {
  const std::size_t size = size_of(type);
  std::memmove(&bytes.at(index * size), &from.bytes.at(from_index * size), size);
}

Elements Random::bits(ElementType type, std::int64_t count) {
  Elements elements(type, count);
  for (std::uint8_t& byte : elements.bytes) byte = engine_();
  return elements;
}

Elements Random::integers(ElementType type, std::int64_t count, int least, int most) {
  Elements elements(type, count);
  for (std::int64_t index = 0; index < count; ++index) elements.set(index, between(least, most));
  return elements;
}

View Random::view(const Dimensions& shape, int inner) {
  std::array<int, 5> order = {inner, 7 - inner, 0, 1, 2};
  std::shuffle(order.begin() + 2, order.end(), engine_);
  View view{};
  std::int64_t stride = 1;
  for (const int dimension : order) {
    view.shape[dimension] = shape[dimension];
    view.stride[dimension] = stride;
    stride = stride * shape[dimension] + (flip() ? between(1, 9) : 0);
  }
  return view;
}

View matrix_view(void* data, std::int64_t rows, std::int64_t cols, std::int64_t pitch) {
  return {data, {1, 1, 1, rows, cols}, {1, 1, 1, pitch, 1}};
}

View at(void* data, View view) {
  view.data = data;
  return view;
}

std::int64_t span_of(const View& view) {
  std::int64_t span = 1;
  for (int dimension = 0; dimension < 5; ++dimension) span += (view.shape[dimension] - 1) * view.stride[dimension];
  return span;
}

void for_each_element(const View& a, const View& b, const std::function<void(std::int64_t, std::int64_t)>& visit) {
  for (std::int64_t flat = 0; flat < a.shape[0] * a.shape[1] * a.shape[2] * a.shape[3] * a.shape[4]; ++flat) {
    std::int64_t in_a = 0;
    std::int64_t in_b = 0;
    for (std::int64_t dimension = 4, rest = flat; dimension >= 0; rest /= a.shape[dimension--]) {
      in_a += rest % a.shape[dimension] * a.stride[dimension];
      in_b += rest % a.shape[dimension] * b.stride[dimension];
    }
    visit(in_a, in_b);
  }
}

void upload(void* device, const void* host, std::size_t bytes) {
  check(aclrtMemcpy(device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
}

void download(void* host, const void* device, std::size_t bytes) {
  finish();
  check(aclrtMemcpy(host, bytes, device, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
}

Words words_at(const void* device, std::size_t count) {
  Words words(count);
  download(words.data(), device, count * sizeof(std::int32_t));
  return words;
}

testing::AssertionResult holds(const void* device, const Elements& expected) {
  Elements actual = expected;
  download(actual.bytes.data(), device, actual.bytes.size());
  if (actual.bytes == expected.bytes) return testing::AssertionSuccess();
  const auto byte = std::mismatch(actual.bytes.begin(), actual.bytes.end(), expected.bytes.begin()).first;
  const std::int64_t index = (byte - actual.bytes.begin()) / size_of(actual.type);
  return testing::AssertionFailure() << name_of(actual.type) << " " << index << " of " << actual.count() << " is "
                                     << actual.get(index) << ", not " << expected.get(index);
}

DeviceMemory::DeviceMemory(std::size_t bytes) {
  check(aclrtMalloc(&data_, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclrtMemset(data_, bytes, 0, bytes));
}
DeviceMemory::DeviceMemory(const Elements& elements) : DeviceMemory(elements.bytes.size()) { upload(data_, elements); }
DeviceMemory::DeviceMemory(const Words& words) : DeviceMemory(words.size() * sizeof(std::int32_t)) {
  upload(data_, words.data(), words.size() * sizeof(std::int32_t));
}
DeviceMemory::~DeviceMemory() {
  aclrtSynchronizeDevice();
  aclrtFree(data_);
}

Ranks::Ranks(int count) : comms_(count), streams_(count), windows_(count) {
  constexpr std::size_t kOffsetOfWindows = 32;
  std::array<std::int32_t, kMaxRanks> devices = {0, 1, 2, 3, 4, 5, 6, 7};
  check(HcclCommInitAll(count, devices.data(), comms_.data()));
  for (int rank = count - 1; rank >= 0; --rank) {
    check(aclrtSetDevice(rank));
    check(aclrtCreateStream(&streams_[rank]));
    std::array<char, 344> tiling{};
    void* context = nullptr;
    check(HcclAllocComResourceByTiling(comms_[rank], streams_[rank], tiling.data(), &context));
    download(windows_[rank].data(), static_cast<char*>(context) + kOffsetOfWindows, sizeof windows_[rank]);
  }
}

Ranks::~Ranks() {
  for (aclrtStream stream : streams_) aclrtSynchronizeStream(stream);
  for (aclrtStream stream : streams_) aclrtDestroyStream(stream);
  for (HcclComm comm : comms_) HcclCommDestroy(comm);
}

void Ranks::on(int rank, const std::function<void(aclrtStream)>& launch) const {
  check(aclrtSetDevice(rank));
  launch(streams_[rank]);
  check(aclrtSetDevice(0));
}

void Ranks::finish() const {
  for (aclrtStream stream : streams_) check(aclrtSynchronizeStream(stream));
}

void expect_error(const std::function<void()>& launch, const std::string& instruction,
                  const std::vector<std::string>& words) {
  const testing::Matcher<const std::string&> message = ErrorMatcher(instruction, words);
  EXPECT_EXIT((launch(), finish()), testing::ExitedWithCode(3), message);
}

std::string warnings_of(const std::function<void()>& launch) {
  testing::internal::CaptureStderr();
  launch();
  finish();
  return testing::internal::GetCapturedStderr();
}

int main(int argc, char** argv) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  setenv("HCCL_BUFFSIZE", std::to_string(Ranks::kWindowBytes >> 20).c_str(), 1);
  if (aclInit(nullptr) != ACL_SUCCESS || aclrtSetDevice(0) != ACL_SUCCESS) return 1;
  return RUN_ALL_TESTS();
}

void fill_tails(Elements& tile, int lines, int length, int pitch) {
  for (int line = 0; line < lines && !is_950(); ++line) {
    for (int at = length; at * size_of(tile.type) % 32 != 0; ++at) tile.copy(line * pitch + at, tile, line * pitch);
  }
}
