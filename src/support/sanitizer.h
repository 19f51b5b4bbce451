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

// The same address in each of wavetank's libraries, which stands for all that has been published.
inline void* published() { return reinterpret_cast<void*>(8); }

// For the end of a callback, or a call by which one of the program's threads tells another to go on.
inline void publish() {
  if (isWatching()) [[unlikely]]
    __tsan_release(published());
}

// The same for the thread that has stored to that word, with an atomic of its own.
inline void publishStoreTo(void* word) {
  if (!isWatching()) [[likely]]
    return;
  __tsan_acquire(word);
  publish();
}

// Despite their names, the annotations cover reads too.
inline void hide() {
  if (isWatching()) [[unlikely]]
    AnnotateIgnoreWritesBegin("", 0);
}

// Waits are out of its sight, so the program's code is taken to follow all that has been published.
inline void reveal() {
  if (!isWatching()) [[likely]]
    return;
  __tsan_acquire(published());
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
    sanitizer::publish();
    sanitizer::hide();
  }
};

}  // namespace wavetank
