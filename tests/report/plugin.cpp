// A library that is unloaded before its frames are given names.
extern "C" [[gnu::visibility("default")]] int callBack(int (*function)()) { return function() + 1; }
