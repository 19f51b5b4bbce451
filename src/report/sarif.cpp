// SARIF 2.1.0, as OASIS defines it.
#include <fmt/core.h>

#include "report/json.h"
#include "report/views.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

constexpr const char* kRoot = "SRCROOT";

std::string uriEncoded(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       std::string_view("-._~/").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return uri;
}

// Viewers would take "[text](target)" for a link.
Json message(std::string_view text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    escaped += text[i];
    if (text.substr(i, 2) == "](") escaped += ' ';
  }
  return {{"text", escaped}};
}

std::string_view levelOf(Severity severity) {
  return severity == Severity::Advice ? "note" : nameOf(severity);
}

class Writer {
 public:
  // Code hosts want paths relative to the checkout, which is where CI runs.
  explicit Writer(const std::string& folder) : root_(folder.ends_with('/') ? folder : folder + '/') {}

  Json run(const Report& report) {
    Json results = Json::array();
    for (const Finding& finding : report.findings) results.push_back(result(finding));
    Json notes = Json::array();
    for (const std::string& note : report.notes)
      notes.push_back({{"level", "note"}, {"message", message("reduced coverage: " + note)}});
    Json run;
    run["tool"]["driver"] = {{"name", "wavetank"}, {"version", WAVETANK_VERSION}, {"rules", rules_}};
    run["originalUriBaseIds"][kRoot]["uri"] = "file://" + uriEncoded(root_);
    run["invocations"].push_back({{"executionSuccessful", true}, {"toolExecutionNotifications", notes}});
    run["results"] = std::move(results);
    // So that runs which share the file can add to it, and so that it can serve as a baseline.
    run["properties"]["wavetank"] = jsonOf(report);
    return run;
  }

 private:
  Json artifact(const std::string& path) const {
    if (root_ != "/" && path.starts_with(root_))
      return {{"uri", uriEncoded(path.substr(root_.size()))}, {"uriBaseId", kRoot}};
    return {{"uri", (path.starts_with('/') ? "file://" : "") + uriEncoded(path)}};
  }

  Json place(const Frame& frame) const {
    Json place = Json::object();
    if (frame.line != 0) {
      place["physicalLocation"] = {{"artifactLocation", artifact(frame.file)},
                                   {"region", {{"startLine", frame.line}}}};
    } else {
      if (frame.module.starts_with('/'))
        place["physicalLocation"]["artifactLocation"] = artifact(frame.module);
      place["properties"]["offset"] = frame.offset;
    }
    if (!frame.function.empty())
      place["logicalLocations"].push_back({{"fullyQualifiedName", frame.function}, {"kind", "function"}});
    return place;
  }

  size_t ruleIndex(const Finding& finding) {
    const auto [entry, isNew] = ruleByKind_.emplace(finding.kind, rules_.size());
    if (isNew) {
      const std::optional<Kind> kind = findKind(finding.kind);
      rules_.push_back({{"id", finding.kind},
                        {"shortDescription", message(kind ? infoOf(*kind).meaning : finding.kind)},
                        {"defaultConfiguration", {{"level", levelOf(finding.severity)}}}});
    }
    return entry->second;
  }

  // GitHub refuses a whole report if one location has no file, as a kernel without debug information has not.
  Json nearestFile(const Finding& finding) const {
    for (const Location& location : finding.locations) {
      if (const Json where = place(location.frame); where.contains("physicalLocation"))
        return where["physicalLocation"];
    }
    return {{"artifactLocation", {{"uri", "."}, {"uriBaseId", kRoot}}}};
  }

  void addLocation(Json& result, const Location& location, size_t index, const Json& nearest) const {
    const Json title =
        message(location.label.empty() ? location.role : location.role + ": " + location.label);
    Json where = place(location.frame);
    if (!where.contains("physicalLocation")) where["physicalLocation"] = nearest;
    where["id"] = index;
    where["message"] = title;
    result[index == 0 ? "locations" : "relatedLocations"].push_back(std::move(where));
    if (location.stack.empty()) return;
    Json stack = {{"message", title}};
    for (const Frame& frame : location.stack) stack["frames"].push_back({{"location", place(frame)}});
    stack["properties"]["location"] = index;  // stacks must differ from each other
    result["stacks"].push_back(std::move(stack));
  }

  Json result(const Finding& finding) {
    Json result = {{"ruleId", finding.kind},
                   {"ruleIndex", ruleIndex(finding)},
                   {"level", levelOf(finding.severity)},
                   {"message", message(finding.hint.empty() ? finding.message
                                                            : finding.message + ". Hint: " + finding.hint)},
                   {"occurrenceCount", std::max<uint64_t>(finding.count, 1)},
                   {"locations", Json::array()}};
    const Json nearest = nearestFile(finding);
    for (size_t i = 0; i < finding.locations.size(); ++i)
      addLocation(result, finding.locations[i], i, nearest);
    if (finding.locations.empty()) result["locations"].push_back({{"physicalLocation", nearest}});
    std::string identity = shapeKey(finding);
    for (const Location* location : sortedLocations(finding)) identity += location->lineHash;
    result["partialFingerprints"]["wavetank/v1"] = stableHash(identity);
    return result;
  }

  std::string root_;
  Json rules_ = Json::array();
  std::map<std::string, size_t> ruleByKind_;
};

}  // namespace

std::string toSarif(const Report& report, const std::string& folder) {
  return dump({{"$schema",
                "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({Writer(folder).run(report)})}});
}

}  // namespace wavetank::report
