// In a program built with ThreadSanitizer, that sees wavetank's calls to the C library, but not the atomics
// that order them, and would report races that are none. Elsewhere, all of this does nothing.
#pragma once

namespace wavetank {
namespace sanitizer {

#ifdef __SANITIZE_THREAD__
// wavetank itself is under test, and all of it is seen.
constexpr bool kIsBlind = false;
#else
constexpr bool kIsBlind = true;
#endif

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char* file, int line);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char* file, int line);
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
}

inline bool isWatching() { return kIsBlind && AnnotateIgnoreWritesBegin != nullptr; }

// The same address in each of wavetank's libraries, which stands for the ends of all callbacks so far.
inline void* callbacksEnded() { return reinterpret_cast<void*>(8); }

// Despite their names, the annotations cover reads too.
inline void hide() {
  if (isWatching()) [[unlikely]]
    AnnotateIgnoreWritesBegin("", 0);
}

// Waits are out of its sight, so the program's code is taken to follow every callback that has ended.
inline void reveal() {
  if (!isWatching()) [[likely]]
    return;
  __tsan_acquire(callbacksEnded());
  AnnotateIgnoreWritesEnd("", 0);
}

}  // namespace sanitizer

// For an entry point, a signal handler, or the life of a thread.
struct HiddenFromSanitizer {
  HiddenFromSanitizer() { sanitizer::hide(); }
  HiddenFromSanitizer(const HiddenFromSanitizer&) = delete;
  ~HiddenFromSanitizer() { sanitizer::reveal(); }
};

// Within that, for a callback of the program's.
struct ShownToSanitizer {
  ShownToSanitizer() { sanitizer::reveal(); }
  ShownToSanitizer(const ShownToSanitizer&) = delete;
  ~ShownToSanitizer() {
    if (sanitizer::isWatching()) sanitizer::__tsan_release(sanitizer::callbacksEnded());
    sanitizer::hide();
  }
};

}  // namespace wavetank
