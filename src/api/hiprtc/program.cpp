// Programs: a source, its headers and name expressions, and what compiling made of them.
#include <algorithm>

#include "api/hiprtc/call.h"
#include "support/text.h"

namespace wavetank::hiprtc {

struct Program {
  clc::hip::Source source;
  clc::Result result{};
  // Entries stay through later compilations, since the program holds pointers to them.
  std::map<std::string, std::string> loweredNames{};

  std::string_view binary(clc::BinaryKind kind) const {
    return result.kind == kind ? result.binary : std::string_view();
  }
  std::string_view code() const { return binary(clc::BinaryKind::Executable); }

  std::string_view bitcode() const {
    expect(!binary(clc::BinaryKind::Object).empty(), Result::InvalidProgram);
    return result.binary;
  }
};

namespace {

using Programs = Handles<Program, Result::InvalidProgram>;

// With or without the ampersand, it is the same expression.
std::string expressionOf(const char* text) {
  std::string_view expression = trimmed(&required(text));
  if (expression.starts_with('&')) expression = trimmed(expression.substr(1));
  expect(!expression.empty());
  return std::string(expression);
}

}  // namespace

HIPRTC_API Result hiprtcCreateProgram(Program** program, const char* source, const char* name,
                                      int headerCount, const char* const* headers,
                                      const char* const* headerNames) {
  return call([&] {
    expect(program != nullptr, Result::InvalidProgram);
    expect(required(source) != '\0' && headerCount >= 0);
    expect(headerCount == 0 || (headers != nullptr && headerNames != nullptr));
    Program made{{source, name != nullptr ? name : ""}};
    for (int i = 0; i < headerCount; ++i) {
      expect(required(headerNames[i]) != '\0' && required(headers[i]) != '\0');
      made.source.headers.push_back({headerNames[i], headers[i]});
    }
    *program = Programs::add(std::make_shared<Program>(std::move(made)));
  });
}

HIPRTC_API Result hiprtcDestroyProgram(Program** program) {
  return call([&] {
    if (required(program) != nullptr) Programs::remove(*program);
  });
}

HIPRTC_API Result hiprtcAddNameExpression(Program* handle, const char* expression) {
  return call([&] {
    std::string name = expressionOf(expression);
    Programs::find(handle)->source.nameExpressions.push_back(std::move(name));
  });
}

HIPRTC_API Result hiprtcCompileProgram(Program* handle, int optionCount, const char* const* options) {
  return call([&] {
    const auto program = Programs::find(handle);
    expect(optionCount == 0 || (optionCount > 0 && options != nullptr));
    std::vector<std::string> words(optionCount);
    for (int i = 0; i < optionCount; ++i) words[i] = &required(options[i]);
    clc::hip::Compiled compiled =
        clc::hip::compile(program->source, words, currentTarget(), currentOptions());
    program->result = std::move(compiled.result);
    for (auto& [expression, symbol] : compiled.loweredNames) {
      if (std::string& known = program->loweredNames[expression]; known != symbol) known = std::move(symbol);
    }
    announce(program->result);
    expect(program->result.status == clc::Status::Success, Result::Compilation);
  });
}

HIPRTC_API Result hiprtcGetLoweredName(Program* handle, const char* expression, const char** name) {
  return call([&] {
    const char*& result = required(name);
    const auto program = Programs::find(handle);
    const auto found = program->loweredNames.find(expressionOf(expression));
    expect(found != program->loweredNames.end(), Result::NameExpressionNotValid);
    result = found->second.c_str();
  });
}

// As with AMD's, the log has no terminator, and its size counts none.
HIPRTC_API Result hiprtcGetProgramLogSize(Program* program, size_t* size) {
  return call([&] { required(size) = Programs::find(program)->result.log.size(); });
}

HIPRTC_API Result hiprtcGetProgramLog(Program* program, char* log) {
  return call([&] { std::ranges::copy(Programs::find(program)->result.log, &required(log)); });
}

HIPRTC_API Result hiprtcGetCodeSize(Program* program, size_t* size) {
  return call([&] { required(size) = Programs::find(program)->code().size(); });
}

HIPRTC_API Result hiprtcGetCode(Program* program, char* code) {
  return call([&] { std::ranges::copy(Programs::find(program)->code(), &required(code)); });
}

HIPRTC_API Result hiprtcGetBitcodeSize(Program* program, size_t* size) {
  return call([&] {
    size_t& result = required(size);
    result = Programs::find(program)->bitcode().size();
  });
}

HIPRTC_API Result hiprtcGetBitcode(Program* program, char* bitcode) {
  return call([&] {
    char* result = &required(bitcode);
    std::ranges::copy(Programs::find(program)->bitcode(), result);
  });
}

}  // namespace wavetank::hiprtc
