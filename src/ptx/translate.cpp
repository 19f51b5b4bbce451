#include "ptx/translate.h"

#include "ptx/body.h"
#include "ptx/library.h"

namespace wavetank::ptx {

std::string moduleHeader() { return ".version 8.1\n.target sm_70\n.address_size 64\n\n" + library(); }

Translation translate(const ir::Program& program, const Options& options) {
  const Closure closure = findClosure(program, options);
  Kernel kernel(options, closure.traits);
  writeExitOfEmptyWaves(kernel);
  Links links(kernel, closure);
  for (const Member& member : closure.members) {
    const bool isEntry = &member == &closure.members.front();
    if (!isEntry) kernel.writer().place(links.labelOf(member.key));
    writeBody(kernel, links, member, isEntry);
  }
  links.writeSearches();
  return kernel.finish();
}

}  // namespace wavetank::ptx
