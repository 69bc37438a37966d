#include "testkit/golden.hpp"

#include <fmt/core.h>

#include <cstring>

#include "testkit/inputs.hpp"
#include "testkit/reference.hpp"
#include "testkit/uneven_files.hpp"

namespace tilepod::testkit {
namespace {

namespace fs = std::filesystem;

class GoldenWriter {
 public:
  GoldenWriter(const Recipe& recipe, fs::path draft, fs::path folder, const Progress& progress)
      : recipe_(recipe), draft_(std::move(draft)), folder_(std::move(folder)), progress_(progress) {
    if (recipe.is_uneven()) files_ = uneven_files(recipe, progress);
    for (int rank = 0; !recipe.is_uneven() && rank < recipe.ranks; ++rank)
      recipe.is_fused() ? plan_product(rank) : plan_collective(rank);
  }

  void run() {
    std::uintmax_t bytes = 0;
    for (const PlannedFile& file : files_) bytes += elements_in(file.shape) * facts_of(file.type).bytes;
    fs::create_directory(draft_);
    if (const std::uintmax_t room = fs::space(draft_).available; bytes > room) {
      throw std::invalid_argument(
          fmt::format("the files take {} bytes, but the disk of {} has {} free", bytes, folder_.string(), room));
    }
    for (const PlannedFile& file : files_) write(file);
    std::ofstream config(draft_ / kRecipeFile);
    config << recipe_.json();
    finish(config, kRecipeFile);
  }

 private:
  void finish(std::ofstream& stream, const std::string& name) const {
    stream.close();
    if (!stream) {
      throw std::invalid_argument(
          fmt::format("cannot write '{}': {}", (folder_ / name).string(), std::strerror(errno)));
    }
  }

  PlannedFile& plan_result(int rank, std::function<double(std::int64_t)> element) {
    const Operation operation = recipe_.operation;
    const bool is_common = operation == Operation::AllReduce || operation == Operation::AllGather ||
                           operation == Operation::Broadcast || operation == Operation::GemmAllReduce;
    files_.push_back({recipe_.file_name(rank, "golden"), recipe_.result_type(), recipe_.result_shape(rank), false,
                      std::move(element), is_common && rank > 0 ? recipe_.file_name(0, "golden") : ""});
    return files_.back();
  }

  void plan_collective(int rank) {
    files_.push_back({recipe_.file_name(rank, "input"), recipe_.type, recipe_.input_shape(rank), false,
                      [this, rank](std::int64_t index) { return input_of(recipe_, rank, index); }});
    if (recipe_.has_result(rank))
      plan_result(rank, [this, rank](std::int64_t index) { return collective_result(recipe_, rank, index); });
  }

  double stored_a(int rank, std::int64_t index) const {
    if (recipe_.layout_a == Layout::Column) return a_of(recipe_, rank, index % recipe_.m, index / recipe_.m);
    if (recipe_.combines()) return a_of(recipe_, rank, index / recipe_.k, index % recipe_.k);
    return a_of(recipe_, 0, recipe_.rows_of(rank).first + index / recipe_.k, index % recipe_.k);
  }

  void plan_product(int rank) {
    files_.push_back({recipe_.file_name(rank, "input"), recipe_.type, recipe_.input_shape(rank),
                      recipe_.layout_a == Layout::Column,
                      [this, rank](std::int64_t index) { return stored_a(rank, index); }});
    files_.push_back({recipe_.file_name(rank, "input_b"), recipe_.type, recipe_.b_shape(),
                      recipe_.layout_b == Layout::Column, [this, rank, stored = recipe_.b_shape()](std::int64_t index) {
                        return stored_b(recipe_, rank, stored, index);
                      }});
    const std::int64_t first =
        recipe_.operation == Operation::GemmReduceScatter ? recipe_.rows_of(rank).first * recipe_.n : 0;
    plan_result(rank, [this, first](std::int64_t index) { return product_[first + index]; }).prepare = [this, rank] {
      if (recipe_.combines() && rank > 0) return;
      product_.assign(recipe_.m * recipe_.n, 0);
      for (int peer = rank; peer < (recipe_.combines() ? recipe_.ranks : rank + 1); ++peer)
        add_product(recipe_, peer, product_, progress_);
    };
  }

  void write(const PlannedFile& file) {
    constexpr std::int64_t kChunk = 1 << 18;
    file.prepare();
    progress_(file.name);
    if (!file.same_as.empty()) return void(fs::copy_file(draft_ / file.same_as, draft_ / file.name));
    std::ofstream stream(draft_ / file.name, std::ios::binary);
    if (recipe_.format == Format::Npy) stream << npy_header_for(file.type, file.shape, file.is_fortran);
    const std::int64_t count = elements_in(file.shape);
    std::vector<double> values;
    std::string bytes;
    for (std::int64_t first = 0; first < count && stream; first += kChunk) {
      progress_(fmt::format("{}: {}%", file.name, 100 * first / count));
      values.resize(std::min(kChunk, count - first));
      for (std::int64_t at = 0; at < std::ssize(values); ++at) values[at] = file.element(first + at);
      bytes.resize(values.size() * facts_of(file.type).bytes);
      encode(file.type, values, bytes.data());
      stream << bytes;
    }
    finish(stream, file.name);
  }

  const Recipe& recipe_;
  fs::path draft_;
  fs::path folder_;
  const Progress& progress_;
  std::vector<PlannedFile> files_;
  std::vector<double> product_;
};

}  // namespace

void write_golden(const Recipe& recipe, const fs::path& draft, const fs::path& folder, const Progress& progress) {
  GoldenWriter(recipe, draft, folder, progress).run();
}

}  // namespace tilepod::testkit
