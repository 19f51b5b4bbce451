// A code object made ready to run: its kernels, and its variables on each device.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "isa/code_object.h"
#include "runtime/export.h"
#include "runtime/memory.h"
#include "support/error.h"

namespace wavetank::runtime {

class Kernel;

// A binary holds no code for the GPU that is presented.
class WAVETANK_EXPORT NoTargetError : public Error {
 public:
  using Error::Error;
};

// A file of GPU code cannot be opened.
class WAVETANK_EXPORT MissingFileError : public Error {
 public:
  using Error::Error;
};

// Safe to use from many threads. It has its own copy of the code, so it may outlive the library that held
// it. Anything that finds the code damaged throws Error.
class WAVETANK_EXPORT Module : public std::enable_shared_from_this<Module> {
 public:
  // From a bundle or a bare code object. `origin` names it in messages. These throw NoTargetError.
  static std::shared_ptr<Module> fromMemory(const void* start, std::string origin);
  static std::shared_ptr<Module> fromBytes(isa::Bytes bytes, std::string origin);
  static std::shared_ptr<Module> fromFile(const std::string& path);

  Module(isa::Bytes code, std::string origin);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const isa::CodeObject& object() const { return object_; }
  const std::vector<isa::Kernel>& kernels() const;
  const std::string& hash() const;  // of the whole code object

  // Null if there is none of that name. A kernel keeps its module alive.
  std::shared_ptr<Kernel> findKernel(std::string_view name);
  AllocationRef findVariable(std::string_view name, uint32_t device);

  // Gives a managed variable the memory that the host uses for it already. Call it before any other use.
  void bindManaged(std::string name, AllocationRef memory);

  // Where the module is loaded on that device. The first call loads it.
  uintptr_t imageBase(uint32_t device);

 private:
  using Variables = std::map<std::string, AllocationRef, std::less<>>;

  struct Image {
    AllocationRef pages;
    Variables variables;
    std::vector<std::shared_ptr<check::Block>> blocks;  // under `check`
  };

  const Image& image(uint32_t device);
  void fill(Image& image, std::span<std::byte> bytes);
  void createManagedVariables(std::span<std::byte> image);
  void linkManagedVariables(std::span<std::byte> image) const;

  const std::string origin_;
  const std::vector<std::byte> code_;
  const isa::CodeObject object_;

  mutable std::once_flag hashed_;
  mutable std::string hash_;

  std::mutex mutex_;
  std::map<const isa::Kernel*, std::unique_ptr<Kernel>> kernels_;
  std::map<uint32_t, Image> images_;
  Variables managed_;
};

}  // namespace wavetank::runtime
