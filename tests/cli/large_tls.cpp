// A library with as much static thread-local storage as an allocator such as jemalloc, and more.
#include <array>
#include <cstdio>

namespace {

[[gnu::tls_model("initial-exec")]] thread_local std::array<char, 100000> buffer{"loaded"};

[[gnu::constructor]] void announce() { std::puts(buffer.data()); }

}  // namespace
