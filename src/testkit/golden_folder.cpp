#include "testkit/golden_folder.hpp"

#include <dirent.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <regex>

namespace tilepod::testkit {
namespace {

namespace fs = std::filesystem;

std::optional<Recipe> earlier_recipe(const fs::path& folder) {
  if (!exists(folder / kRecipeFile)) return std::nullopt;
  try {
    return Recipe::read(folder / kRecipeFile);
  } catch (const std::invalid_argument& cause) {
    throw std::invalid_argument(
        fmt::format("{} is no golden folder, so not even --force writes there: {}", folder.string(), cause.what()));
  }
}

void remove_results(const fs::path& folder) {
  static const std::regex kResult(R"(rank\d+_(output|actual)\.(bin|npy))");
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
    if (std::regex_match(file.filename().string(), kResult)) fs::remove(file);
  }
}

}  // namespace

void check_replaceable(const Recipe& recipe, const fs::path& folder, bool overwrites) {
  if (exists(folder) && !is_directory(folder)) throw std::invalid_argument(folder.string() + " is no folder");
  earlier_recipe(folder);
  for (const std::string& name : recipe.file_names()) {
    const fs::path file = folder / name;
    if (is_directory(file)) throw std::invalid_argument(file.string() + " is a folder");
    if (!overwrites && exists(symlink_status(file)))
      throw std::invalid_argument(fmt::format("{} exists; give --force to overwrite it", file.string()));
  }
}

void move_into_place(const Recipe& recipe, const fs::path& draft, const fs::path& folder, bool overwrites) {
  if (!exists(folder) && std::rename(draft.c_str(), folder.c_str()) == 0) return;
  // The folder may hold the user's own files, so it stays, and writers take turns.
  const std::unique_ptr<DIR, int (*)(DIR*)> lock(opendir(folder.c_str()), closedir);
  if (lock == nullptr) throw std::system_error(errno, std::generic_category(), "cannot write " + folder.string());
  flock(dirfd(lock.get()), LOCK_EX);
  check_replaceable(recipe, folder, overwrites);
  if (const std::optional<Recipe> earlier = earlier_recipe(folder)) {
    remove_results(folder);
    for (const std::string& name : earlier->file_names()) fs::remove(folder / name);
  }
  for (const std::string& name : recipe.file_names()) fs::rename(draft / name, folder / name);
}

}  // namespace tilepod::testkit
