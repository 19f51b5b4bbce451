#include "check/host/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "check/ranges.h"

namespace wavetank::check {
namespace {

using Functions = std::unordered_map<std::string_view, void*>;

char inThisObject = 0;

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& info) : base_(info.dlpi_addr) {
    for (const Elf64_Phdr& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
      const Range range{base_ + segment.p_vaddr, base_ + segment.p_vaddr + segment.p_memsz};
      if (segment.p_type == PT_DYNAMIC) dynamic_ = reinterpret_cast<Elf64_Dyn*>(range.start);
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) writable_.push_back(range);
      if (segment.p_type == PT_GNU_RELRO) sealed_ = {pagesOf(range).start, range.end / kHostPage * kHostPage};
    }
  }

  bool isExempt() const {
    return !dynamic_ || isWritable(reinterpret_cast<uintptr_t>(&inThisObject)) || writable_.empty();
  }

  // Another thread's `dlopen` lists an object before it has relocated it.
  bool isRelocated() const {
#if __GLIBC_PREREQ(2, 35)
    dl_find_object found{};
    return _dl_find_object(dynamic_, &found) == 0;
#else
    // Sealing is the loader's last step. The kernel's atomic "or with 0" tells whether a word can be written.
    constexpr int kChangeNothing = FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0);
    return sealed_.start >= sealed_.end ||
           syscall(SYS_futex, sealed_.start, FUTEX_WAKE_OP_PRIVATE, 0, 0, sealed_.start, kChangeNothing) < 0;
#endif
  }

  void replace(const Functions& functions) const {
    const auto* symbols = table<Elf64_Sym>(DT_SYMTAB);
    const auto* names = table<char>(DT_STRTAB);
    for (const auto& [start, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
      for (const Elf64_Rela& entry : std::span(table<Elf64_Rela>(start), value(size) / sizeof(Elf64_Rela))) {
        const auto type = ELF64_R_TYPE(entry.r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
        const Elf64_Sym& symbol = symbols[ELF64_R_SYM(entry.r_info)];
        if (symbol.st_shndx != SHN_UNDEF) continue;
        const auto found = functions.find(names + symbol.st_name);
        if (found != functions.end()) store(base_ + entry.r_offset, found->second);
      }
    }
  }

 private:
  uint64_t value(int64_t tag) const {
    for (const Elf64_Dyn* entry = dynamic_; entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
  }

  // The loader adds the base to these, unless the dynamic section is read-only.
  template <class Entry>
  const Entry* table(int64_t tag) const {
    const uintptr_t address = value(tag);
    return reinterpret_cast<const Entry*>(address < base_ ? base_ + address : address);
  }

  bool isWritable(uintptr_t address) const {
    return std::ranges::any_of(writable_,
                               [&](Range range) { return address >= range.start && address < range.end; });
  }

  void store(uintptr_t address, void* function) const {
    const std::atomic_ref slot(*reinterpret_cast<void**>(address));
    if (slot == function || !isWritable(address)) return;
    const bool isSealed = address >= sealed_.start && address < sealed_.end;
    void* page = reinterpret_cast<void*>(address / kHostPage * kHostPage);
    if (isSealed && mprotect(page, kHostPage, PROT_READ | PROT_WRITE) != 0) return;
    slot = function;
    if (isSealed) mprotect(page, kHostPage, PROT_READ);
  }

  uintptr_t base_;
  Elf64_Dyn* dynamic_ = nullptr;
  std::vector<Range> writable_;
  Range sealed_;  // made read-only after relocation
};

struct Pass {
  const Functions& functions;
  uint64_t& loadsCovered;
  bool hasBegun = false;
};

int visit(dl_phdr_info* info, size_t /*size*/, void* data) {
  Pass& pass = *static_cast<Pass*>(data);
  if (!pass.hasBegun) {
    if (pass.loadsCovered == info->dlpi_adds) return 1;
    pass.loadsCovered = info->dlpi_adds;
    pass.hasBegun = true;
  }
  const LoadedObject object(*info);
  if (object.isExempt()) return 0;
  if (object.isRelocated()) {
    object.replace(pass.functions);
  } else {
    pass.loadsCovered = 0;
  }
  return 0;
}

}  // namespace

Imports::Imports(std::span<const Replacement> replacements) {
  for (const auto& [name, function] : replacements) functions_.emplace(name, function);
}

void Imports::replace() {
  Pass pass{functions_, loadsCovered_};
  dl_iterate_phdr(visit, &pass);
}

}  // namespace wavetank::check
