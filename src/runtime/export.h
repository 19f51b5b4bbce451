// Marks what libwavetank.so offers to the API libraries. Everything else in it is hidden.
#pragma once

#define WAVETANK_EXPORT [[gnu::visibility("default")]]
