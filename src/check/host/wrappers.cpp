#undef NDEBUG           // for the declaration of __assert_fail
#undef _FORTIFY_SOURCE  // these call the plain functions, and check sizes themselves

#include "check/host/wrappers.h"

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cassert>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "check/host/imports.h"

extern "C" [[noreturn]] void __chk_fail();

namespace wavetank::check {
namespace {

// What a function does to its buffer.
constexpr bool kReads = false;
constexpr bool kWrites = true;

void note(const char* function, const void* buffer, ssize_t bytes, bool writes) {
  HostWatch& watch = *HostWatch::get();
  const auto start = reinterpret_cast<uintptr_t>(buffer);
  if (!watch.holds(start) || bytes <= 0) return;
  const int programsErrno = errno;
  const Range range{start, start + bytes};
  if (watch.isWatched(range, writes))
    watch.note({.range = range, .trace = report::hostTrace(), .function = function, .writes = writes});
  errno = programsErrno;
}

template <size_t size>
struct Name {
  constexpr Name(const char (&name)[size]) { std::copy_n(name, size, text); }
  char text[size]{};
};

// For the shape of `read`: a descriptor, a buffer and its size, and a count of bytes as the result.
template <Name name, auto function, bool writes, class... Rest>
ssize_t onBuffer(int file, void* buffer, size_t bytes, Rest... rest) {
  const ssize_t done = function(file, unprotected(buffer), bytes, rest...);
  note(name.text, buffer, done < 0 ? 0 : std::min<size_t>(done, bytes), writes);
  return done;
}

template <class Transfer>
ssize_t withVector(const char* name, const iovec* parts, size_t count, bool writes,
                   const Transfer& transfer) {
  const auto isAliased = [](const iovec& part) { return unprotected(part.iov_base) != part.iov_base; };
  parts = unprotected(parts);
  if (!parts || count > IOV_MAX || std::none_of(parts, parts + count, isAliased)) return transfer(parts);
  std::vector<iovec> aliases(parts, parts + count);
  for (iovec& part : aliases) part.iov_base = unprotected(part.iov_base);
  const ssize_t done = transfer(aliases.data());
  size_t left = std::max<ssize_t>(done, 0);
  for (const iovec& part : std::span(parts, count)) {
    note(name, part.iov_base, std::min(left, part.iov_len), writes);
    left -= std::min(left, part.iov_len);
  }
  return done;
}

template <Name name, auto function, bool writes, class... Rest>
ssize_t onVector(int file, const iovec* parts, int count, Rest... rest) {
  return withVector(name.text, parts, count, writes,
                    [&](const iovec* aliases) { return function(file, aliases, count, rest...); });
}

template <Name name, auto function, bool writes>
ssize_t onProcess(pid_t process, const iovec* parts, size_t count, const iovec* remote, size_t remoteCount,
                  size_t flags) {
  return withVector(name.text, parts, count, writes, [&](const iovec* aliases) {
    return function(process, aliases, count, remote, remoteCount, flags);
  });
}

template <Name name, auto function, bool writes>
ssize_t onMessage(int socket, msghdr* message, int flags) {
  if (!message) return function(socket, message, flags);
  return withVector(name.text, message->msg_iov, message->msg_iovlen, writes, [&](const iovec* aliases) {
    msghdr copy = *message;
    copy.msg_iov = const_cast<iovec*>(aliases);
    const ssize_t done = function(socket, &copy, flags);
    copy.msg_iov = message->msg_iov;
    if (writes) *message = copy;
    return done;
  });
}

template <Name name, auto function, bool writes>
size_t onStream(void* buffer, size_t size, size_t count, FILE* stream) {
  const size_t done = function(unprotected(buffer), size, count, stream);
  note(name.text, buffer, done * size, writes);
  return done;
}

template <Name name, auto function, class... Rest>
int onString(const char* text, Rest... rest) {
  if (unprotected(text) != text) note(name.text, text, std::strlen(unprotected(text)), kReads);
  return function(unprotected(text), rest...);
}

ssize_t randomBytes(void* buffer, size_t bytes, unsigned flags) {
  const ssize_t done = getrandom(unprotected(buffer), bytes, flags);
  note("getrandom", buffer, done, kWrites);
  return done;
}

template <Name name>
void* moveBytes(void* to, const void* from, size_t bytes) {
  note(name.text, from, bytes, kReads);
  note(name.text, to, bytes, kWrites);
  std::memmove(unprotected(to), unprotected(from), bytes);
  return to;
}

void* setBytes(void* to, int value, size_t bytes) {
  note("memset", to, bytes, kWrites);
  std::memset(unprotected(to), value, bytes);
  return to;
}

int compareBytes(const void* left, const void* right, size_t bytes) {
  note("memcmp", left, bytes, kReads);
  note("memcmp", right, bytes, kReads);
  return std::memcmp(unprotected(left), unprotected(right), bytes);
}

// The forms that _FORTIFY_SOURCE calls, with the room in the buffer after the count of bytes.
template <auto plain, class First, class Second, class... Rest>
auto fortified(First first, Second second, size_t bytes, size_t room, Rest... rest) {
  if (bytes > room) __chk_fail();
  return plain(first, second, bytes, rest...);
}

size_t fortifiedFread(void* buffer, size_t room, size_t size, size_t count, FILE* stream) {
  if (size != 0 && count > room / size) __chk_fail();
  return onStream<"fread", fread, kWrites>(buffer, size, count, stream);
}

void keepFaultsOurs(int number) {
  const int programsErrno = errno;
  if (number == SIGSEGV) HostWatch::get()->keepHandlers();
  errno = programsErrno;
}

int setAction(int number, const struct sigaction* action, struct sigaction* previous) {
  const int result = sigaction(number, action, previous);
  if (action) keepFaultsOurs(number);
  return result;
}

sighandler_t setHandler(int number, sighandler_t handler) {
  const sighandler_t previous = signal(number, handler);
  keepFaultsOurs(number);
  return previous;
}

// A fault with SIGSEGV blocked kills the process.
template <auto function>
int setMask(int how, const sigset_t* set, sigset_t* previous) {
  if (!set || how == SIG_UNBLOCK) return function(how, set, previous);
  sigset_t allowed = *set;
  sigdelset(&allowed, SIGSEGV);
  return function(how, &allowed, previous);
}

template <auto function, class... Arguments>
void onAbort(Arguments... arguments) {
  HostWatch::get()->beforeAbort();
  function(arguments...);
}

template <class Function>
Replacement by(std::string_view name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

std::vector<Replacement> replacements() {
  constexpr auto kRead = onBuffer<"read", read, kWrites>;
  constexpr auto kReadAt = onBuffer<"pread", pread, kWrites, off_t>;
  constexpr auto kWriteAt = onBuffer<"pwrite", pwrite, kReads, off_t>;
  constexpr auto kReceive = onBuffer<"recv", recv, kWrites, int>;
  return {
      by("read", kRead),
      by("write", onBuffer<"write", write, kReads>),
      by("pread", kReadAt),
      by("pread64", kReadAt),
      by("pwrite", kWriteAt),
      by("pwrite64", kWriteAt),
      by("recv", kReceive),
      by("send", onBuffer<"send", send, kReads, int>),
      by("recvfrom", onBuffer<"recvfrom", recvfrom, kWrites, int, sockaddr*, socklen_t*>),
      by("sendto", onBuffer<"sendto", sendto, kReads, int, const sockaddr*, socklen_t>),
      by("readv", onVector<"readv", readv, kWrites>),
      by("writev", onVector<"writev", writev, kReads>),
      by("preadv", onVector<"preadv", preadv, kWrites, off_t>),
      by("preadv64", onVector<"preadv", preadv, kWrites, off_t>),
      by("pwritev", onVector<"pwritev", pwritev, kReads, off_t>),
      by("pwritev64", onVector<"pwritev", pwritev, kReads, off_t>),
      by("preadv2", onVector<"preadv2", preadv2, kWrites, off_t, int>),
      by("preadv64v2", onVector<"preadv2", preadv2, kWrites, off_t, int>),
      by("pwritev2", onVector<"pwritev2", pwritev2, kReads, off_t, int>),
      by("pwritev64v2", onVector<"pwritev2", pwritev2, kReads, off_t, int>),
      by("recvmsg", onMessage<"recvmsg", recvmsg, kWrites>),
      by("sendmsg", onMessage<"sendmsg", sendmsg, kReads>),
      by("process_vm_readv", onProcess<"process_vm_readv", process_vm_readv, kWrites>),
      by("process_vm_writev", onProcess<"process_vm_writev", process_vm_writev, kReads>),
      by("getrandom", randomBytes),
      by("fread", onStream<"fread", fread, kWrites>),
      by("fwrite", onStream<"fwrite", fwrite, kReads>),
      by("fread_unlocked", onStream<"fread", fread_unlocked, kWrites>),
      by("fwrite_unlocked", onStream<"fwrite", fwrite_unlocked, kReads>),
      by("fputs", onString<"fputs", fputs, FILE*>),
      by("puts", onString<"puts", puts>),
      by("memcpy", moveBytes<"memcpy">),
      by("memmove", moveBytes<"memmove">),
      by("memset", setBytes),
      by("memcmp", compareBytes),
      by("bcmp", compareBytes),
      by("__read_chk", fortified<kRead, int, void*>),
      by("__pread_chk", fortified<kReadAt, int, void*, off_t>),
      by("__pread64_chk", fortified<kReadAt, int, void*, off_t>),
      by("__recv_chk", fortified<kReceive, int, void*, int>),
      by("__memcpy_chk", fortified<moveBytes<"memcpy">, void*, const void*>),
      by("__memmove_chk", fortified<moveBytes<"memmove">, void*, const void*>),
      by("__memset_chk", fortified<setBytes, void*, int>),
      by("__fread_chk", fortifiedFread),
      by("abort", onAbort<abort>),
      by("__assert_fail", onAbort<__assert_fail, const char*, const char*, unsigned, const char*>),
      by("sigaction", setAction),
      by("signal", setHandler),
      by("sigprocmask", setMask<sigprocmask>),
      by("pthread_sigmask", setMask<pthread_sigmask>),
  };
}

}  // namespace

void wrapLibraryCalls() {
  static auto* const imports = new Imports(replacements());
  imports->replace();
}

}  // namespace wavetank::check
