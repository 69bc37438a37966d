#include "mend/remedies.hpp"

namespace tilepod::mend {
namespace {

using report::Remedy;

/// Each is a way to mend the finding, the weakest first.
std::vector<std::vector<Edit>> ways_for(SourceFile& file, const report::Site& site, Remedy::Kind remedy) {
  Statements& statements = file.statements();
  const Code code(file);
  const bool is_store = remedy == Remedy::CleanAfter;
  const std::optional<int> loop =
      remedy == Remedy::CleanBefore ? statements.loop_on_line(site.source.line) : std::nullopt;
  const std::optional<int> index = loop ? loop : statements.on_line(site.source.line, site.op);
  if (!index) return {};
  const Statement& statement = statements[*index];
  const auto beside = [&](const std::string& text) {
    return Edit{&file, {*index, is_store ? Side::After : Side::Before, text}};
  };
  if (remedy == Remedy::Fence) return {{beside(code.fence())}};

  Statement access = statement;
  if (loop && statements.token(statement.first) == "do") access.first = statements[statement.body].last + 1;
  if (statement.form > Statement::Form::Jump) access.last = statements.closing(access.first + 1);
  std::vector<std::vector<Edit>> ways;
  for (const auto& text : {code.clean_line(access, is_store), std::optional(Code::clean_cache())}) {
    if (!text) continue;
    // A poll cleans its line before each load.
    const Side side = loop && !statements[statement.body].is_bare ? Side::Inside : Side::Before;
    const Edit in_loop{&file, {statement.body, side, *text}};
    if (loop) ways.push_back({in_loop});
    ways.push_back(loop ? std::vector{beside(*text), in_loop} : std::vector{beside(*text)});
  }
  return ways;
}

}  // namespace

std::vector<Edit> clean_and_fence(Project& project, std::span<const report::Finding> findings,
                                  const std::set<std::string>& banned) {
  std::vector<Edit> edits;
  std::set<std::string> keys;
  for (const report::Finding& finding : findings) {
    const report::Site& site = finding.sites.at(finding.remedy.site);
    SourceFile* file = project.open(site.source.file);
    for (const std::vector<Edit>& way :
         file != nullptr ? ways_for(*file, site, finding.remedy.kind) : std::vector<std::vector<Edit>>()) {
      if (banned.contains(way.front().key())) continue;
      for (const Edit& edit : way) {
        if (keys.insert(edit.key()).second) edits.push_back(edit);
      }
      break;
    }
  }
  return edits;
}

}  // namespace tilepod::mend
