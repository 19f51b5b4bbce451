#include "engine/jit/protocol.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <span>

#include "ir/wire.h"

namespace wavetank::engine::jit {
namespace {

bool sendAll(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return true;
}

bool receiveAll(int socket, std::span<char> bytes, int timeoutMs) {
  while (!bytes.empty()) {
    pollfd readable{socket, POLLIN, 0};
    const int ready = poll(&readable, 1, timeoutMs);
    const ssize_t received = ready > 0 ? recv(socket, bytes.data(), bytes.size(), 0) : ready;
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) bytes = bytes.subspan(received);
  }
  return true;
}

}  // namespace

std::string encode(const Request& request) {
  ir::WireWriter writer;
  writer(request.extension, request.prefetchesLoads, request.rowLanes, request.function);
  return writer.take();
}

std::string encode(const MachineCode& code) {
  ir::WireWriter writer;
  writer(code.image, code.frameBytes);
  return writer.take();
}

Request decodeRequest(std::string_view bytes) {
  Request request;
  ir::WireReader reader(bytes);
  reader(request.extension, request.prefetchesLoads, request.rowLanes, request.function);
  return request;
}

MachineCode decodeMachineCode(std::string_view bytes) {
  MachineCode code;
  ir::WireReader reader(bytes);
  reader(code.image, code.frameBytes);
  return code;
}

bool sendMessage(int socket, std::string_view message) {
  const auto size = static_cast<uint32_t>(message.size());
  return sendAll(socket, {reinterpret_cast<const char*>(&size), sizeof size}) && sendAll(socket, message);
}

std::optional<std::string> receiveMessage(int socket, int timeoutMs) {
  constexpr uint32_t kLargestMessage = 1U << 30U;
  uint32_t size = 0;
  if (!receiveAll(socket, {reinterpret_cast<char*>(&size), sizeof size}, timeoutMs) ||
      size > kLargestMessage) {
    return std::nullopt;
  }
  std::string message(size, '\0');
  return receiveAll(socket, message, timeoutMs) ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace wavetank::engine::jit
