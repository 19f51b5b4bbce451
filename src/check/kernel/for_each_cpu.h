// Compiles a function for AVX2 too, and lets the loader choose.
#pragma once

#ifdef __SANITIZE_THREAD__
#define FOR_EACH_CPU  // the loader would choose among them before the sanitizer has started
#else
#define FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v3", "default")]]
#endif
