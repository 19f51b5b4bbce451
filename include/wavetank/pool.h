/* Tells `wavetank check` how an allocator divides its memory, so that each block is checked as if it were an
 * allocation of its own. Anywhere else these calls do nothing. The header is C99 or C++ for host code, and
 * needs no library (before glibc 2.34, -ldl). Copy it into your project. */
#ifndef WAVETANK_POOL_H
#define WAVETANK_POOL_H

#include <stddef.h>

#if defined(__linux__) && defined(__GNUC__) && !defined(WAVETANK_POOL_DISABLE)
#include <dlfcn.h>
#include <string.h>

static inline void wavetank_pool_send(int request, void* base, size_t size) {
  static void* found;
  static int searched;
  void (*entry)(int, void*, size_t);
  void* symbol;
  if (!__atomic_load_n(&searched, __ATOMIC_ACQUIRE)) {
    /* This never loads anything: it finds wavetank only if the process has it already. */
    void* library = dlopen("libwavetank.so", RTLD_LAZY | RTLD_NOLOAD);
    if (library) __atomic_store_n(&found, dlsym(library, "wavetank_pool_request"), __ATOMIC_RELAXED);
    (void)dlerror();
    __atomic_store_n(&searched, 1, __ATOMIC_RELEASE);
  }
  symbol = __atomic_load_n(&found, __ATOMIC_RELAXED);
  if (!symbol) return;
  memcpy(&entry, &symbol, sizeof entry);
  entry(request, base, size);
}
#else
static inline void wavetank_pool_send(int request, void* base, size_t size) {
  (void)request;
  (void)base;
  (void)size;
}
#endif

/* These bytes of an allocation are a pool: from now on, only its declared blocks may be touched. */
static inline void wavetank_pool_declare(void* base, size_t size) { wavetank_pool_send(1, base, size); }

/* The pool is ordinary memory again. Freeing its allocation ends it too. */
static inline void wavetank_pool_retire(void* base) { wavetank_pool_send(2, base, 0); }

/* A block is handed out. Pass the size that was asked for, before any rounding. */
static inline void wavetank_block_declare(void* base, size_t size) { wavetank_pool_send(3, base, size); }

/* The block is taken back. Work that is queued already may still use it. */
static inline void wavetank_block_retire(void* base) { wavetank_pool_send(4, base, 0); }

#endif
