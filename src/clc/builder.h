// Runs one job's recipe in a folder of its own, with the cache, and saves a bundle if the compiler crashes.
#pragma once

#include "clc/build.h"
#include "clc/isolation/bundle.h"

namespace wavetank::clc {

struct Request {
  Job job;
  Files files;
  Files prelude{};  // a language's own header, which is not kept among the sources
  // Further steps, between the front end and the back end. The last one's output is the outcome's `listing`.
  std::vector<Step> inquiry{};
};

// Makes the headers files of the request. Throws Error if a name is no relative path.
void addHeaders(Request& request, const std::vector<Header>& headers);

struct Built {
  std::optional<std::string> output;  // bitcode or a code object
  std::string listing{};
  std::string log{};
  std::optional<Incident> incident{};
};

// Throws as `makeRecipe` does.
Built runBuild(Request request, const Toolchain& toolchain, const Options& run);

// For the log of a build that ended with an exception.
std::string describeFailure(const std::exception& error);

}  // namespace wavetank::clc
