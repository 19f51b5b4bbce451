// The page is the files of page/, with the report and its excerpts inside as JSON.
#include "report/excerpts.h"
#include "report/json.h"
#include "report/views.h"
#include "support/error.h"

namespace wavetank::report {
namespace {

constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kPlaceOfData = "<!--DATA-->";
constexpr std::string_view kReportTag = R"(<script type="application/json" id="report">)";
constexpr std::string_view kContextTag = R"(<script type="application/json" id="context">)";
constexpr std::string_view kEndTag = "</script>";

// Only a '<' could end the element, or change how it is read. In JSON it is always within a string.
void appendData(std::string& page, std::string_view tag, const Json& data) {
  page += tag;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  page.append(kEndTag).append("\n");
}

Json byLine(const std::map<uint32_t, std::string>& texts) {
  Json::object_t object;
  // Its own ways of adding look through all the keys first.
  for (const auto& [line, text] : texts) object.emplace_back(std::to_string(line), text);
  return object;
}

Json contextOf(const Report& report, const std::string& folder) {
  Json context = {{"folder", folder}, {"linesAround", kLinesAround}, {"sources", Json::array()}};
  for (size_t kind = 0; kind < kKindCount; ++kind) {
    const KindInfo& info = infoOf(static_cast<Kind>(kind));
    context["meanings"][std::string(info.name)] = info.meaning;
  }
  for (const auto& [file, excerpts] : excerptsOf(report)) {
    context["sources"].push_back(
        {{"file", file}, {"lines", byLine(excerpts.lines)}, {"hashes", byLine(excerpts.hashes)}});
  }
  return context;
}

}  // namespace

std::string toHtml(const Report& report, const std::string& folder) {
  const size_t place = kPage.find(kPlaceOfData);
  std::string page(kPage.substr(0, place));
  appendData(page, kReportTag, jsonOf(report));
  appendData(page, kContextTag, contextOf(report, folder));
  return page.append(kPage.substr(place + kPlaceOfData.size()));
}

std::string_view jsonInHtml(std::string_view page) {
  const size_t start = page.find(kReportTag);
  if (start == page.npos) throw Error("it is markup that wavetank did not write, and not JSON");
  page.remove_prefix(start + kReportTag.size());
  return page.substr(0, page.find(kEndTag));
}

}  // namespace wavetank::report
