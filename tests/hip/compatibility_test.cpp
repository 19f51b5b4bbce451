// Makes the tables of docs/compatibility.md from the code, and holds the page to them.
#include <fmt/format.h>

#include <map>
#include <set>

#include "cli/shell.h"
#include "runtime/gpu.h"

namespace wavetank::test {
namespace {

constexpr std::string_view kMark =
    "<!-- The rest of this page is generated; see tests/hip/compatibility_test.cpp. -->\n";

// The calls of each range of ABIs that have one status.
class Calls {
 public:
  Calls() {
#define ABIS(first, last) \
  abis_ = (first) == (last) ? #first : (last) - (first) == 1 ? #first ", " #last : #first " to " #last;
#define CALL(name, node) add(#name, "Yes");
#define MISSING(name, node, feature) add(#name, std::string("No: ") + (feature));
#define MISSING_AS(name, node, feature, type, result) MISSING(name, node, feature)
#define MISSING_CXX(symbol, node, feature, name) add(#name "(C++)", std::string("No: ") + (feature));
#define REFUSED(name, node) add(#name, "Fails, as with AMD's runtime");
#include "api/hip/exports.def"
  }

  std::string table() const {
    std::string text = "## Calls\n\nEvery exported symbol. None depends on the GPU.\n";
    for (auto group = groups_.rbegin(); group != groups_.rend(); ++group) {
      text += fmt::format("\n### {}\n\n| ABI | Calls |\n|---|---|\n",
                          group->first == "Yes" ? "Supported" : group->first);
      for (const auto& [abis, names] : group->second) {
        // A row for each family keeps the lines short, and a change small.
        std::map<std::string, std::vector<std::string>> families;
        for (const std::string& name : names)
          families[names.size() > 20 ? familyOf(name) : ""].push_back(name);
        for (const auto& [family, members] : families)
          text += fmt::format("| {} | `{}` |\n", abis, fmt::join(members, "` `"));
      }
    }
    return text;
  }

 private:
  static std::string familyOf(const std::string& name) {
    return name.substr(0, name.starts_with("hipMem") ? 7 : 4);
  }

  void add(std::string name, const std::string& status) {
    if (name.starts_with("_Z")) name = name.substr(4, std::stoul(name.substr(2))) + "(C++)";
    groups_[status][abis_].insert(name);
  }

  std::string abis_;
  std::map<std::string, std::map<std::string, std::set<std::string>>> groups_;
};

std::string gpuTable() {
  std::string text =
      "## GPUs\n\nEach is presented to programs of every ABI. Any other, RDNA included, is refused by "
      "name.\n\n| Target | Card | `HSA_XNACK=1` |\n|---|---|---|\n";
  for (const runtime::GpuModel& gpu : runtime::gpuModels())
    text += fmt::format("| {} | {} | {} |\n", gpu.target, gpu.productName, gpu.hasXnack ? "Yes" : "No");
  return text;
}

TEST(Compatibility, ThePageIsCurrent) {
  std::ostringstream page;
  page << std::ifstream(COMPATIBILITY_PAGE).rdbuf();
  const size_t mark = page.str().find(kMark);
  ASSERT_NE(mark, std::string::npos);
  const std::string current =
      fmt::format("{}{}\n{}\n{}", page.str().substr(0, mark), kMark, gpuTable(), Calls().table());
  if (std::getenv("UPDATE_PAGE") != nullptr) std::ofstream(COMPATIBILITY_PAGE) << current;
  EXPECT_TRUE(page.str() == current) << "run this test with UPDATE_PAGE=1";
}

}  // namespace
}  // namespace wavetank::test
