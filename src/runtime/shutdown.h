// What happens when the program exits. Work that is still queued gets a few seconds to finish, since it
// may print, and may use memory that static destructors are about to free. It may also never end.
#pragma once

namespace wavetank::runtime {

class Runtime;

void watchForExit(Runtime& runtime);
void letWorkFinish();

}  // namespace wavetank::runtime
