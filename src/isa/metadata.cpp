#include "isa/metadata.h"

#include <fmt/core.h>

#include "isa/msgpack.h"

namespace wavetank::isa {
namespace {

constexpr uint32_t kMetadataNote = 32;  // NT_AMDGPU_METADATA
constexpr std::string_view kNoteOwner{"AMDGPU\0", 7};
constexpr uint32_t kMaxKernargSize = 16 << 20;
constexpr uint32_t kMaxGroupSize = 1024;

uint32_t readWord(MsgpackReader& reader) {
  const uint64_t value = reader.readUnsigned();
  if (value > UINT32_MAX) throwDamaged("a number in the kernel metadata is too large");
  return static_cast<uint32_t>(value);
}

std::array<uint32_t, 3> readGroupSize(MsgpackReader& reader) {
  if (reader.readArray() != 3) throwDamaged("a group size in the kernel metadata does not have three axes");
  return {readWord(reader), readWord(reader), readWord(reader)};
}

KernelArgument readArgument(MsgpackReader& reader) {
  KernelArgument argument;
  std::optional<uint32_t> offset;
  std::optional<uint32_t> size;
  for (uint64_t fields = reader.readMap(); fields > 0; --fields) {
    const std::string_view key = reader.readString();
    if (key == ".value_kind") {
      argument.kind = reader.readString();
    } else if (key == ".offset") {
      offset = readWord(reader);
    } else if (key == ".size") {
      size = readWord(reader);
    } else if (key == ".name") {
      argument.name = reader.readString();
    } else if (key == ".type_name") {
      argument.typeName = reader.readString();
    } else if (key == ".address_space") {
      argument.addressSpace = reader.readString();
    } else if (key == ".pointee_align") {
      argument.pointeeAlignment = std::max(readWord(reader), 1U);
    } else if (key == ".is_const") {
      argument.isConst = reader.readBool();
    } else if (key == ".is_restrict") {
      argument.isRestrict = reader.readBool();
    } else if (key == ".is_volatile") {
      argument.isVolatile = reader.readBool();
    } else {
      reader.skip();
    }
  }
  if (argument.kind.empty() || !offset || !size)
    throwDamaged("a kernel argument lacks its kind, offset or size");
  argument.offset = *offset;
  argument.size = *size;
  return argument;
}

void validate(const KernelMetadata& metadata) {
  const Kernel& kernel = metadata.kernel;
  if (kernel.name.empty() || metadata.descriptorSymbol.empty()) throwDamaged("a kernel has no name");
  if (kernel.kernargSize > kMaxKernargSize) {
    throwDamaged(fmt::format("kernel {} claims {} bytes of arguments, and the limit is {}", kernel.name,
                             kernel.kernargSize, kMaxKernargSize));
  }
  if (kernel.maxGroupSize == 0) throwDamaged(fmt::format("kernel {} has no largest group size", kernel.name));
  for (const KernelArgument& argument : kernel.arguments) {
    if (uint64_t{argument.offset} + argument.size > kernel.kernargSize) {
      throwDamaged(fmt::format("an argument of kernel {} is out of bounds", kernel.name));
    }
  }
}

KernelMetadata readKernel(MsgpackReader& reader) {
  KernelMetadata metadata;
  Kernel& kernel = metadata.kernel;
  for (uint64_t fields = reader.readMap(); fields > 0; --fields) {
    const std::string_view key = reader.readString();
    if (key == ".args") {
      for (uint64_t left = reader.readArray(); left > 0; --left)
        kernel.arguments.push_back(readArgument(reader));
    } else if (key == ".name") {
      kernel.name = reader.readString();
    } else if (key == ".symbol") {
      metadata.descriptorSymbol = reader.readString();
    } else if (key == ".kernarg_segment_size") {
      kernel.kernargSize = readWord(reader);
    } else if (key == ".max_flat_workgroup_size") {
      kernel.maxGroupSize = std::min(readWord(reader), kMaxGroupSize);
    } else if (key == ".sgpr_count") {
      kernel.sgprCount = readWord(reader);
    } else if (key == ".vgpr_count") {
      kernel.vgprCount = readWord(reader);
    } else if (key == ".agpr_count") {
      kernel.agprCount = readWord(reader);
    } else if (key == ".uses_dynamic_stack") {
      kernel.usesDynamicStack = reader.readBool();
    } else if (key == ".reqd_workgroup_size") {
      kernel.requiredGroupSize = readGroupSize(reader);
    } else if (key == ".workgroup_size_hint") {
      kernel.groupSizeHint = readGroupSize(reader);
    } else if (key == ".vec_type_hint") {
      kernel.vectorTypeHint = reader.readString();
    } else {
      reader.skip();
    }
  }
  validate(metadata);
  return metadata;
}

void readNote(Bytes note, Metadata& metadata) {
  MsgpackReader reader(note);
  bool hasKernelList = false;
  for (uint64_t fields = reader.readMap(); fields > 0; --fields) {
    const std::string_view key = reader.readString();
    if (key == "amdhsa.kernels") {
      hasKernelList = true;
      for (uint64_t left = reader.readArray(); left > 0; --left)
        metadata.kernels.push_back(readKernel(reader));
    } else if (key == "amdhsa.printf") {
      for (uint64_t left = reader.readArray(); left > 0; --left)
        metadata.printfFormats.push_back(reader.readString());
    } else {
      reader.skip();
    }
  }
  if (!hasKernelList) throwDamaged("the kernel metadata has no list of kernels");
}

uint64_t padded(uint32_t size) { return (uint64_t{size} + 3) & ~uint64_t{3}; }

}  // namespace

Metadata readMetadata(const ElfFile& elf) {
  Metadata metadata;
  bool hasNote = false;
  // Linking several objects together leaves one note from each.
  for (const Elf64_Phdr& segment : elf.segments()) {
    if (segment.p_type != PT_NOTE) continue;
    const Bytes notes = elf.contents(segment);
    for (uint64_t offset = 0; offset < notes.size();) {
      const auto header = readAt<Elf64_Nhdr>(notes, offset, "a note");
      const uint64_t ownerOffset = offset + sizeof(header);
      const uint64_t bodyOffset = ownerOffset + padded(header.n_namesz);
      const Bytes body = slice(notes, bodyOffset, header.n_descsz, "a note");
      if (header.n_type == kMetadataNote &&
          asText(notes.subspan(ownerOffset, header.n_namesz)) == kNoteOwner) {
        readNote(body, metadata);
        hasNote = true;
      }
      offset = bodyOffset + padded(header.n_descsz);
    }
  }
  if (!hasNote) throwDamaged("the code object has no kernel metadata");
  return metadata;
}

}  // namespace wavetank::isa
