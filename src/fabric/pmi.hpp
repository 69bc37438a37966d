// What every server of PMI-1, the start-up protocol of MPICH, does alike.
#pragma once

#include <map>
#include <sstream>
#include <string>

namespace tilepod::fabric::pmi {

using Fields = std::map<std::string, std::string>;

inline constexpr int kLongestLine = 4096;

/// From "name=value name=value ...".
inline Fields fields_of(const std::string& text) {
  Fields fields;
  std::istringstream words(text);
  for (std::string word; words >> word;) fields[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  return fields;
}

/// For a request that changes nothing. `values` are those that the ranks have put.
inline std::string answer_to_query(Fields request, const Fields& values) {
  const std::string command = request["cmd"];
  if (command == "init") return "response_to_init pmi_version=1 pmi_subversion=1 rc=0";
  if (command == "get_maxes") return "maxes kvsname_max=256 keylen_max=64 vallen_max=1024";
  if (command == "get_appnum") return "appnum appnum=0";
  if (command == "get_universe_size") return "universe_size size=-1";
  if (command == "get_my_kvsname") return "my_kvsname kvsname=tilepod";
  if (command != "get") return "not_supported";
  const auto found = values.find(request["key"]);
  return found != values.end() ? "get_result rc=0 value=" + found->second : "get_result rc=-1 msg=key_not_found";
}

}  // namespace tilepod::fabric::pmi
