#include "machine/control_group.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <map>

#include "testing/temp_folder.hpp"

namespace hopfit {
namespace {

// The CPU quota and the memory limit, on a system with these files in /sys/fs/cgroup.
std::pair<double, double> limits_with(const std::string& groups,
                                      const std::map<std::string, std::string>& files) {
  const testing::TempFolder root;
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    std::ofstream(root.path() / name) << text << '\n';
  };
  write("proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write("sys/fs/cgroup/" + name, text);
  return {cpu_quota(root.path()), memory_limit(root.path())};
}

TEST(ControlGroup, InVersion2AnAncestorsLimitBindsToo) {
  EXPECT_EQ(limits_with("0::/job/step", {{"job/cpu.max", "150000 100000"},
                                         {"job/step/cpu.max", "max 100000"},
                                         {"job/memory.max", "max"},
                                         {"job/step/memory.max", "4096"}}),
            std::pair(1.5, 4096.0));
}

TEST(ControlGroup, InVersion1AContainerSeesItsOwnGroupAsTheRoot) {
  EXPECT_EQ(limits_with("5:cpuset:/other\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1",
                        {{"cpu/cpu.cfs_quota_us", "100000"},
                         {"cpu/cpu.cfs_period_us", "50000"},
                         {"cpu/other/cpu.cfs_quota_us", "1"},
                         {"cpu/other/cpu.cfs_period_us", "50000"},
                         {"memory/memory.limit_in_bytes", "8192"}}),
            std::pair(2.0, 8192.0));
}

TEST(ControlGroup, WithoutALimitOrWithoutTheFilesThereIsNone) {
  const std::pair none(HUGE_VAL, HUGE_VAL);
  EXPECT_EQ(limits_with("4:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}),
            none);
  EXPECT_EQ(limits_with("", {}), none);
}

}  // namespace
}  // namespace hopfit
