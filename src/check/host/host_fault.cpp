// The fault is in the program's own access to pinned or managed memory, and never inside malloc or under one
// of our locks. So, unlike other signal handlers, this one may lock and allocate.
#include "check/host/host_fault.h"

#include <execinfo.h>
#include <gnu/libc-version.h>
#include <link.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "check/host/detours.h"
#include "check/host/host_watch.h"
#include "check/host/wrappers.h"

namespace wavetank::check {
namespace {

using Form = HostInstruction::Form;

constexpr greg_t kWriteFault = 2;
constexpr greg_t kFetchFault = 16;
constexpr greg_t kDirectionFlag = 0x400;
constexpr size_t kVectorBytes = 16;

report::TraceRef traceFrom(uintptr_t instruction) {
  std::array<void*, 48> frames{};
  const auto end = frames.begin() + backtrace(frames.data(), frames.size());
  // Traces hold return addresses, which stand for the byte before them.
  std::vector<uint64_t> addresses{instruction + 1};
  const auto faulted = std::find(frames.begin(), end, reinterpret_cast<void*>(instruction));
  for (auto frame = faulted; frame != end && ++frame != end;)
    addresses.push_back(reinterpret_cast<uintptr_t>(*frame));
  return report::hostTrace(addresses);
}

// From its first segment to its last.
const Range kCLibrary = [] {
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* result) {
    Range& range = *static_cast<Range*>(result) = {UINTPTR_MAX, 0};
    for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      range = {std::min(range.start, start), std::max(range.end, start + segment.p_memsz)};
    }
    const auto within = reinterpret_cast<uintptr_t>(gnu_get_libc_version());
    return int{within >= range.start && within < range.end};
  };
  Range range;
  return dl_iterate_phdr(visit, &range) != 0 ? range : Range{};
}();

bool isInCLibrary(uintptr_t instruction) {
  return instruction >= kCLibrary.start && instruction < kCLibrary.end;
}

bool isOnAlternateStack(const ucontext_t& context) {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return here - reinterpret_cast<uintptr_t>(context.uc_stack.ss_sp) < context.uc_stack.ss_size;
}

class FaultingAccess {
 public:
  FaultingAccess(HostWatch& watch, ucontext_t& context, bool isHost)
      : watch_(watch), context_(context), registers_(context.uc_mcontext.gregs), isHost_(isHost) {}

  bool handle(uintptr_t address) {
    static auto* const detours = new Detours;
    const Detours::Detour detour = detours->at(reinterpret_cast<const uint8_t*>(registers_[REG_RIP]));
    const HostInstruction& instruction = detour.instruction;
    const bool writes = (registers_[REG_ERR] & kWriteFault) != 0;
    const uintptr_t start = instruction.address(registers_);
    // A bit test may reach beyond its operand.
    const bool isPlain = detour.code && address - start < instruction.bytes;
    const Range range = isPlain ? Range{start, start + instruction.bytes} : Range{address, address + 1};

    const HostWatch::Fault fault = watch_.classify(address, range, writes);
    if (fault == HostWatch::Fault::Foreign || fault == HostWatch::Fault::Retry)
      return fault == HostWatch::Fault::Retry;
    if (isPlain && Detours::prepareThread(watch_.settings().aliasOffset)) {
      if (fault == HostWatch::Fault::New) notePlain(instruction, range);
      registers_[REG_RIP] = reinterpret_cast<greg_t>(detour.code);
    } else if ((instruction.form == Form::Move || instruction.form == Form::Store) &&
               (registers_[REG_EFL] & kDirectionFlag) == 0) {
      emulateString(instruction);
    } else {
      note({.range = range, .writes = writes});
      watch_.giveUp(address);
    }
    return true;
  }

 private:
  void note(HostAccess access) {
    if (!isHost_) return;
    access.trace = traceFrom(registers_[REG_RIP]);
    watch_.note(access, !isOnAlternateStack(context_));
  }

  void notePlain(const HostInstruction& instruction, Range range) {
    const bool isVectorLoad = !instruction.writes && instruction.bytes >= kVectorBytes;
    // strlen and its kin read whole vectors beyond what they are asked for.
    if (isVectorLoad && isInCLibrary(registers_[REG_RIP])) return;
    note({.range = range,
          .writes = instruction.writes,
          .isAtomic = instruction.isAtomic,
          .mayRaiseFlag = instruction.isAtomic || instruction.storesNonZero(registers_),
          .isLoose = isVectorLoad || instruction.isMasked,
          .polling = instruction.polling});
  }

  // Notes one side of a string instruction, and moves its register on.
  std::byte* consume(int which, size_t bytes, bool writes) {
    const uintptr_t address = registers_[which];
    registers_[which] += static_cast<greg_t>(bytes);
    if (watch_.holds(address)) note({.range = {address, address + bytes}, .writes = writes});
    return unprotected(reinterpret_cast<std::byte*>(address));
  }

  void emulateString(const HostInstruction& instruction) {
    const size_t element = instruction.bytes;
    const size_t bytes = element * (instruction.repeats ? registers_[REG_RCX] : 1);
    std::byte* to = consume(REG_RDI, bytes, true);
    const std::byte* from = instruction.form == Form::Move ? consume(REG_RSI, bytes, false) : nullptr;
    if (from && (from >= to || from + bytes <= to)) {
      std::memmove(to, from, bytes);
    } else {
      for (size_t done = 0; done < bytes; done += element)
        std::memmove(to + done, from ? static_cast<const void*>(from + done) : &registers_[REG_RAX], element);
    }
    if (instruction.repeats) registers_[REG_RCX] = 0;
    registers_[REG_RIP] += instruction.length;
  }

  HostWatch& watch_;
  const ucontext_t& context_;
  gregset_t& registers_;
  const bool isHost_;
};

}  // namespace

bool handleHostFault(const siginfo_t& info, ucontext_t& context, bool isHost) {
  HostWatch* watch = HostWatch::get();
  const auto address = reinterpret_cast<uintptr_t>(info.si_addr);
  if (!watch || info.si_signo != SIGSEGV || info.si_code != SEGV_ACCERR || !watch->holds(address) ||
      (context.uc_mcontext.gregs[REG_ERR] & kFetchFault) != 0)
    return false;
  const int programsErrno = errno;
  // A handler of the program's that ran now might fault in turn, and find our locks taken.
  sigset_t asynchronous;
  sigfillset(&asynchronous);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) sigdelset(&asynchronous, fault);
  sigset_t programsMask;
  pthread_sigmask(SIG_BLOCK, &asynchronous, &programsMask);
  const bool handled = FaultingAccess(*watch, context, isHost).handle(address);
  if (!handled) pthread_sigmask(SIG_SETMASK, &programsMask, nullptr);  // returning restores it otherwise
  errno = programsErrno;
  return handled;
}

}  // namespace wavetank::check
