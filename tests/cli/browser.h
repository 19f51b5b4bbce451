// A headless Chromium with one page, driven through the DevTools protocol on a pair of pipes.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "support/helpers.h"

namespace wavetank::test {

class Browser {
 public:
  Browser() {
    start();
    const auto target = send("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ = send("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
    for (const char* part : {"Page.enable", "Runtime.enable", "Network.enable", "Log.enable"}) send(part);
    resize(1280, 800);
  }
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser() {
    ::close(commands_);  // at which it ends
    ::waitpid(process_, nullptr, 0);
    std::fclose(answers_);
  }

  void open(const std::filesystem::path& page, const std::string& fragment = "") {
    address_ = "file://" + page.string();
    isLoaded_ = false;
    send("Page.navigate", {{"url", address_ + fragment}});
    while (!isLoaded_) receive();
  }

  void resize(int width, int height) {
    send("Emulation.setDeviceMetricsOverride",
         {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
  }

  nlohmann::json value(const std::string& expression) {
    const nlohmann::json result = send(
        "Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}, {"awaitPromise", true}});
    if (result.contains("exceptionDetails")) throw std::runtime_error(expression + ": " + result.dump());
    return result["result"].value("value", nlohmann::json());
  }

  // Of the elements that are on show.
  std::vector<std::string> texts(const std::string& selector) {
    return value(
        "[...document.querySelectorAll(" + nlohmann::json(selector).dump() +
        ")].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\\s+/g, ' ').trim())");
  }

  void click(const std::string& selector) {
    const nlohmann::json box =
        value("{ const e = document.querySelector(" + nlohmann::json(selector).dump() +
              "); e.scrollIntoView({block: 'nearest'}); e.getBoundingClientRect().toJSON() }");
    for (const char* type : {"mousePressed", "mouseReleased"}) {
      send("Input.dispatchMouseEvent", {{"type", type},
                                        {"button", "left"},
                                        {"clickCount", 1},
                                        {"x", box["x"].get<double>() + 5},
                                        {"y", box["y"].get<double>() + 5}});
    }
  }

  // A character, or a key's name.
  void press(const std::string& key) {
    const std::map<std::string, int> codes = {{"Tab", 9},   {"Enter", 13},   {"Escape", 27},   {"End", 35},
                                              {"Home", 36}, {"ArrowUp", 38}, {"ArrowDown", 40}};
    const std::string text = key == "Enter" ? "\r" : key.size() == 1 ? key : "";
    for (const char* type : {"keyDown", "keyUp"}) {
      send("Input.dispatchKeyEvent", {{"type", type},
                                      {"key", key},
                                      {"text", text},
                                      {"windowsVirtualKeyCode", codes.contains(key) ? codes.at(key) : 0}});
    }
  }

  void type(const std::string& text) { send("Input.insertText", {{"text", text}}); }

  // Exceptions, messages in the console, and requests for anything but the page.
  const std::vector<std::string>& troubles() const { return troubles_; }

  nlohmann::json send(const std::string& method,
                      const nlohmann::json& parameters = nlohmann::json::object()) {
    nlohmann::json request = {{"id", ++lastId_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) request["sessionId"] = session_;
    const std::string text = request.dump();
    if (::write(commands_, text.c_str(), text.size() + 1) < 0) throw std::runtime_error("chromium has gone");
    nlohmann::json answer;
    while ((answer = receive()).value("id", 0) != lastId_) continue;
    if (answer.contains("error")) throw std::runtime_error(method + ": " + answer.dump());
    return answer["result"];
  }

 private:
  void start() {
    std::signal(SIGPIPE, SIG_IGN);
    std::array<int, 2> in{};
    std::array<int, 2> out{};
    if (::pipe2(in.data(), O_CLOEXEC) != 0 || ::pipe2(out.data(), O_CLOEXEC) != 0)
      throw std::runtime_error("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    // Its sandbox does not start as root.
    const std::string command =
        R"(exec "${CHROMIUM:-chromium}" --headless --disable-gpu --disable-quic --no-first-run --disable-sync )"
        R"(--disable-background-networking --disable-component-update --remote-debugging-pipe --user-data-dir="$0" )" +
        std::string(::geteuid() == 0 ? "--no-sandbox" : "") + " 3<&0 4>&1 </dev/null >&2";
    const std::array<const char*, 5> words{"sh", "-c", command.c_str(), profile_.path().c_str(), nullptr};
    posix_spawnp(&process_, "sh", &actions, nullptr, const_cast<char**>(words.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    ::close(in[0]);
    ::close(out[1]);
    commands_ = in[1];
    answers_ = ::fdopen(out[0], "r");
  }

  nlohmann::json receive() {
    std::string text;
    for (int c = 0; (c = std::getc(answers_)) != 0; text += static_cast<char>(c))
      if (c == EOF) throw std::runtime_error("chromium has gone; is it in PATH, or named by $CHROMIUM?");
    nlohmann::json message = nlohmann::json::parse(text);
    const std::string event = message.value("method", "");
    isLoaded_ |= event == "Page.loadEventFired";
    const std::string url =
        event == "Network.requestWillBeSent" ? message["params"]["request"]["url"] : "data:";
    if (event == "Runtime.exceptionThrown" || event == "Log.entryAdded" ||
        (url != address_ && !url.starts_with("data:")))
      troubles_.push_back(text);
    if (event == "Page.javascriptDialogOpening") throw std::runtime_error("a script ran: " + text);
    return message;
  }

  TemporaryFolder profile_;
  pid_t process_ = 0;
  int commands_ = -1;
  FILE* answers_ = nullptr;
  int lastId_ = 0;
  std::string session_;
  std::string address_;
  bool isLoaded_ = false;
  std::vector<std::string> troubles_;
};

}  // namespace wavetank::test
