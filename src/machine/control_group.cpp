#include "machine/control_group.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace hopfit {
namespace {

namespace fs = std::filesystem;

// The least of limit_in(folder, is version 2) over this process's group and its ancestors, which bind it too.
// Lines are "ID:CONTROLLERS:PATH", with no controllers in version 2.
template <class Limit>
double least_limit(const fs::path& root, const std::string& controller, const Limit& limit_in) {
  double least = HUGE_VAL;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const fs::path mount = root / "sys/fs/cgroup" / (version_2 ? "" : controller);
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      least = std::min(least, limit_in(mount / group, version_2));
      if (group.empty()) break;
    }
  }
  return least;
}

// No limit is written "max" or -1.
double positive_number(std::istream& file) {
  double number = 0;
  return file >> number && number > 0 ? number : HUGE_VAL;
}

}  // namespace

double memory_limit(const fs::path& root) {
  return least_limit(root, "memory", [](const fs::path& folder, bool version_2) {
    std::ifstream file(folder / (version_2 ? "memory.max" : "memory.limit_in_bytes"));
    return positive_number(file);
  });
}

double cpu_quota(const fs::path& root) {
  return least_limit(root, "cpu", [](const fs::path& folder, bool version_2) {
    std::ifstream file(folder / (version_2 ? "cpu.max" : "cpu.cfs_quota_us"));
    const double quota = positive_number(file);
    if (!version_2) file = std::ifstream(folder / "cpu.cfs_period_us");
    const double period = positive_number(file);
    return std::isinf(period) ? HUGE_VAL : quota / period;
  });
}

}  // namespace hopfit
