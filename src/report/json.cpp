#include "report/json.h"

#include <fmt/core.h>

#include "report/views.h"
#include "support/error.h"
#include "support/json_limits.h"
#include "support/text.h"

namespace wavetank::report {
namespace {

constexpr uint64_t kVersion = 1;

void addText(Json& object, const char* name, const std::string& text) {
  if (!text.empty()) object[name] = text;
}

void addFrame(Json& object, const Frame& frame) {
  object["file"] = frame.file;
  object["line"] = frame.line;
  object["function"] = frame.function;
  if (frame.inlined) object["inlined"] = true;
  addText(object, "module", frame.module);
  if (frame.line == 0) object["offset"] = frame.offset;
}

Json jsonOf(const Location& location) {
  Json object;
  object["role"] = location.role;
  addFrame(object, location.frame);
  addText(object, "label", location.label);
  addText(object, "lineHash", location.lineHash);
  Json& stack = object["stack"] = Json::array();
  for (const Frame& frame : location.stack) addFrame(stack.emplace_back(), frame);
  return object;
}

Json jsonOf(const Finding& finding) {
  Json object = {{"kind", finding.kind},
                 {"severity", nameOf(finding.severity)},
                 {"count", finding.count},
                 {"message", finding.message},
                 {"locations", Json::array()}};
  for (const Location& location : finding.locations) object["locations"].push_back(jsonOf(location));
  addText(object, "kernel", finding.kernel);
  if (finding.workItem)
    object["workItem"] = {{"block", finding.workItem->group}, {"thread", finding.workItem->id}};
  for (const auto& [name, text] : finding.facts) object["facts"].push_back({{"name", name}, {"text", text}});
  addText(object, "hint", finding.hint);
  addText(object, "bundle", finding.bundle);
  if (!finding.ranks.numbers.empty()) {
    object["ranks"] = finding.ranks.numbers;
    object["hosts"] = finding.ranks.hosts;
    if (finding.ranks.inJob != 0) object["ranksInJob"] = finding.ranks.inJob;
  }
  for (const auto& [run, count] : finding.countByRun)
    object["countByRun"].push_back({{"run", run}, {"count", count}});
  return object;
}

Json jsonOf(const Totals& totals) {
  return {{"kernels", totals.kernels},
          {"copies", totals.copies},
          {"suppressed", totals.suppressed},
          {"inBaseline", totals.inBaseline}};
}

Json jsonOf(const Run& run) {
  Json object = {{"id", run.id}, {"host", run.host}, {"totals", jsonOf(run.totals)}};
  addText(object, "job", run.job);
  if (run.rank) object["rank"] = *run.rank;
  return object;
}

// A value being read, with its path for messages. An absent or null one reads as empty.
class Field {
 public:
  Field(const nlohmann::json* value, std::string path)
      : value_(value && !value->is_null() ? value : nullptr), path_(std::move(path)) {}

  explicit operator bool() const { return value_ != nullptr; }

  Field operator[](const char* name) const {
    expect(!value_ || value_->is_object(), "an object");
    return {value_ && value_->contains(name) ? &value_->at(name) : nullptr,
            path_.empty() ? name : path_ + "." + name};
  }

  const Field& required() const {
    if (!value_) throw Error(fmt::format("{} is missing", path_));
    return *this;
  }

  std::string text() const {
    expect(!value_ || value_->is_string(), "text");
    return value_ ? value_->get<std::string>() : "";
  }

  template <typename Number = uint64_t>
  Number number() const {
    if (!value_) return 0;
    expect(value_->is_number_unsigned(), "a whole number, 0 or more");
    expect(value_->get<uint64_t>() <= std::numeric_limits<Number>::max(), "a smaller number");
    return value_->get<Number>();
  }

  bool flag() const {
    expect(!value_ || value_->is_boolean(), "true or false");
    return value_ && value_->get<bool>();
  }

  template <typename Read>
  auto list(const Read& read) const {
    expect(!value_ || value_->is_array(), "a list");
    std::vector<std::decay_t<decltype(read(*this))>> items;
    if (value_) items.reserve(value_->size());
    for (size_t i = 0; value_ && i < value_->size(); ++i)
      items.push_back(read(Field(&(*value_)[i], fmt::format("{}[{}]", path_, i)).required()));
    return items;
  }

  void expect(bool holds, std::string_view what) const {
    if (!holds) throw Error(fmt::format("{} should be {}", path_.empty() ? "the report" : path_, what));
  }

 private:
  const nlohmann::json* value_;
  std::string path_;
};

Frame readFrame(const Field& field) {
  return {field["function"].text(), field["file"].text(),   field["line"].number<uint32_t>(),
          field["inlined"].flag(),  field["module"].text(), field["offset"].number()};
}

Location readLocation(const Field& field) {
  return {field["role"].text(), field["label"].text(), readFrame(field), field["lineHash"].text(),
          field["stack"].list(readFrame)};
}

Severity readSeverity(const Field& field) {
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    if (field.text() == nameOf(severity)) return severity;
  }
  field.expect(field.text() == nameOf(Severity::Advice), "error, warning or advice");
  return Severity::Advice;
}

std::array<uint32_t, 3> readTriple(const Field& field) {
  const std::vector<uint32_t> items = field.list([](const Field& item) { return item.number<uint32_t>(); });
  field.expect(items.size() == 3, "three numbers");
  return {items[0], items[1], items[2]};
}

Ranks readRanks(const Field& finding) {
  const auto numbers = finding["ranks"].list([](const Field& rank) { return rank.number<uint32_t>(); });
  const auto hosts = finding["hosts"].list([](const Field& host) { return host.text(); });
  return {{numbers.begin(), numbers.end()},
          {hosts.begin(), hosts.end()},
          finding["ranksInJob"].number<uint32_t>()};
}

Finding readFinding(const Field& field) {
  Finding finding{.kind = field["kind"].required().text(),
                  .severity = readSeverity(field["severity"].required()),
                  .count = field["count"] ? field["count"].number() : 1,
                  .message = field["message"].text(),
                  .locations = field["locations"].list(readLocation),
                  .kernel = field["kernel"].text(),
                  .hint = field["hint"].text(),
                  .bundle = field["bundle"].text(),
                  .ranks = readRanks(field)};
  if (const Field item = field["workItem"])
    finding.workItem = {readTriple(item["block"]), readTriple(item["thread"])};
  finding.facts = field["facts"].list(
      [](const Field& fact) { return std::pair(fact["name"].text(), fact["text"].text()); });
  const auto shares = field["countByRun"].list(
      [](const Field& share) { return std::pair(share["run"].text(), share["count"].number()); });
  finding.countByRun.insert(shares.begin(), shares.end());
  return finding;
}

Totals readTotals(const Field& field) {
  return {field["kernels"].number(), field["copies"].number(), field["suppressed"].number(),
          field["inBaseline"].number()};
}

Run readRun(const Field& field) {
  return {field["id"].text(), field["host"].text(), field["job"].text(),
          field["rank"] ? std::optional(field["rank"].number<uint32_t>()) : std::nullopt,
          readTotals(field["totals"])};
}

Report readReport(const Field& field) {
  if (const uint64_t version = field["version"].required().number(); version != kVersion)
    throw Error(
        fmt::format("it is a version {} report, and this wavetank reads version {}", version, kVersion));
  return {field["findings"].required().list(readFinding),
          field["notes"].list([](const Field& note) { return note.text(); }), readTotals(field["totals"]),
          field["runs"].list(readRun), field["keptWaits"].list([](const Field& key) { return key.text(); })};
}

Report readSarif(const Field& field) {
  std::vector<Report> reports = field["runs"].list([](const Field& run) {
    const Field own = run["properties"]["wavetank"];
    if (!own) throw Error("it is SARIF that wavetank did not write");
    return readReport(own);
  });
  field["runs"].expect(reports.size() == 1, "a list of one run");
  return std::move(reports.front());
}

nlohmann::json parseJson(const std::string& text) {
  if (trimmed(text).empty()) throw Error("it is empty");
  checkJsonLimits(text, "it");
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    constexpr size_t kShown = 200;
    const std::string_view what = error.what();
    throw Error("it is not valid JSON: " + printable(what.substr(what.find("] ") + 2, kShown)));
  }
}

}  // namespace

Json jsonOf(const Report& report) {
  Json object = {{"version", kVersion},
                 {"findings", Json::array()},
                 {"notes", report.notes},
                 {"totals", jsonOf(report.totals)}};
  for (const Finding& finding : report.findings) object["findings"].push_back(jsonOf(finding));
  for (const Run& run : report.runs) object["runs"].push_back(jsonOf(run));
  if (!report.keptWaits.empty()) object["keptWaits"] = report.keptWaits;
  return object;
}

std::string dump(const Json& json) { return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n'; }

std::string jsonString(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string toJson(const Report& report) { return dump(jsonOf(report)); }

Report parseReport(std::string_view text) {
  std::string decoded = decodeText(text);
  if (trimmed(decoded).starts_with('<')) decoded = std::string(jsonInHtml(decoded));
  const nlohmann::json json = parseJson(decoded);
  const bool isSarif = json.contains("version") && json.at("version") == "2.1.0";
  return isSarif ? readSarif(Field(&json, "")) : readReport(Field(&json, ""));
}

}  // namespace wavetank::report
