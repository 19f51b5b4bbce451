#include "ptx/library.h"

#include <fmt/format.h>

#include "ptx/launch_block.h"

namespace wavetank::ptx {
namespace {

// Writes the three coordinates of the thread's group at an address.
std::string noteGroup() {
  std::string text = ".func $noteGroup(.reg .b64 %block, .reg .b64 %to)\n{\n\t.reg .b32 %first, %id;\n";
  for (size_t axis = 0; axis < 3; axis++) {
    text += fmt::format(R"(	ld.b32 %first, [%block+{}];
	mov.u32 %id, %ctaid.{};
	add.s32 %id, %id, %first;
	st.volatile.global.b32 [%to+{}], %id;
)",
                        offsetof(LaunchBlock, firstGroup) + 4 * axis, "xyz"[axis], 4 * axis);
  }
  return text + "\tret;\n}\n";
}

// A trap ends every thread, so those that come later wait until the first has had its say.
std::string stop() {
  return fmt::format(R"(.func $stop(.reg .b64 %block, .reg .b32 %site, .reg .b64 %address)
{{
	.reg .pred %p;
	.reg .b32 %word;
	.reg .b64 %stop, %group;
	ld.b64 %stop, [%block+{stop}];
	atom.relaxed.sys.global.add.u32 %word, [%stop+{claims}], 1;
	setp.ne.u32 %p, %word, 0;
	@%p bra $wait;
	st.volatile.global.b64 [%stop+{address}], %address;
	add.s64 %group, %stop, {group};
	call $noteGroup, (%block, %group);
	mov.u32 %word, %tid.x;
	shr.u32 %word, %word, 5;
	st.volatile.global.b32 [%stop+{wave}], %word;
	fence.sc.sys;
	st.volatile.global.b32 [%stop+{site}], %site;
	fence.sc.sys;
$wait:
	nanosleep.u32 1000;
	ld.volatile.global.b32 %word, [%stop+{site}];
	setp.eq.u32 %p, %word, 0;
	@%p bra $wait;
	ret;
}}
)",
                     fmt::arg("stop", offsetof(LaunchBlock, stop)),
                     fmt::arg("claims", offsetof(Stop, claims)), fmt::arg("address", offsetof(Stop, address)),
                     fmt::arg("group", offsetof(Stop, group)), fmt::arg("wave", offsetof(Stop, wave)),
                     fmt::arg("site", offsetof(Stop, site)));
}

constexpr const char* kTransfers = R"(.func (.reg .b32 %word) $load(.reg .b64 %address, .reg .b32 %bytes)
{
	.reg .pred %p;
	.reg .b32 %byte, %left;
	.reg .b64 %at;
	cvt.u32.u64 %left, %address;
	or.b32 %left, %left, %bytes;
	and.b32 %left, %left, 3;
	setp.ne.u32 %p, %left, 0;
	@%p bra $bytes;
	ld.volatile.b32 %word, [%address];
	ret;
$bytes:
	mov.b32 %word, 0;
	cvt.u64.u32 %at, %bytes;
	add.s64 %at, %at, %address;
$next:
	.pragma "nounroll";
	sub.s64 %at, %at, 1;
	ld.volatile.u8 %byte, [%at];
	shl.b32 %word, %word, 8;
	or.b32 %word, %word, %byte;
	setp.ne.u64 %p, %at, %address;
	@%p bra $next;
	ret;
}
.func $store(.reg .b64 %address, .reg .b32 %bytes, .reg .b32 %word)
{
	.reg .pred %p;
	.reg .b32 %rest, %left;
	.reg .b64 %at;
	cvt.u32.u64 %left, %address;
	or.b32 %left, %left, %bytes;
	and.b32 %left, %left, 3;
	setp.ne.u32 %p, %left, 0;
	@%p bra $bytes;
	st.b32 [%address], %word;
	ret;
$bytes:
	mov.b32 %rest, %word;
	mov.b32 %left, %bytes;
	mov.b64 %at, %address;
$next:
	.pragma "nounroll";
	st.u8 [%at], %rest;
	shr.u32 %rest, %rest, 8;
	add.s64 %at, %at, 1;
	sub.s32 %left, %left, 1;
	setp.ne.u32 %p, %left, 0;
	@%p bra $next;
	ret;
}
)";

// A binary search finds the last range that starts at or before the address.
std::string searchRanges() {
  static_assert(sizeof(Range) == 16 && offsetof(Range, end) == 8);
  return fmt::format(R"(	ld.b64 %range, [%block+{ranges}];
	ld.b32 %count, [%block+{count}];
	setp.eq.u32 %p, %count, 0;
	@%p bra $miss;
$halve:
	.pragma "nounroll";
	shr.u32 %word, %count, 1;
	sub.s32 %count, %count, %word;
	mad.wide.u32 %at, %word, 16, %range;
	ld.global.b64 %limit, [%at];
	setp.le.u64 %p, %limit, %address;
	selp.b64 %range, %at, %range, %p;
	setp.gt.u32 %p, %count, 1;
	@%p bra $halve;
	ld.global.b64 %at, [%range];
	ld.global.b64 %limit, [%range+8];
	setp.le.u64 %p, %at, %address;
	setp.lt.and.u64 %p, %address, %limit, %p;
	setp.le.and.u64 %p, %end, %limit, %p;
	@%p ret;
)",
                     fmt::arg("ranges", offsetof(LaunchBlock, ranges)),
                     fmt::arg("count", offsetof(LaunchBlock, rangeCount)));
}

std::string countMiss() {
  return fmt::format(R"($miss:
	mov.b32 %ok, 0;
	ld.b64 %miss, [%block+{misses}];
	mad.wide.u32 %miss, %site, {size}, %miss;
	atom.relaxed.sys.global.add.u64 %at, [%miss+{count}], 1;
	setp.ne.u64 %p, %at, 0;
	@%p ret;
	st.global.b64 [%miss+{address}], %address;
	add.s64 %at, %miss, {group};
	call $noteGroup, (%block, %at);
	mov.u32 %word, %tid.x;
	and.b32 %count, %word, 0xffffffe0;
	add.s32 %word, %word, %count;
	mad.lo.s32 %word, %half, 32, %word;
	st.global.b32 [%miss+{item}], %word;
	setp.eq.u64 %p, %calls, 0;
	@%p ret;
	ld.b32 %word, [%calls];
	st.global.b32 [%miss+{depth}], %word;
	mov.b64 %at, 0;
$caller:
	.pragma "nounroll";
	add.s64 %range, %calls, %at;
	ld.b32 %word, [%range+4];
	add.s64 %range, %miss, %at;
	st.global.b32 [%range+{callers}], %word;
	add.s64 %at, %at, 4;
	setp.lt.u64 %p, %at, {callerBytes};
	@%p bra $caller;
	ret;
)",
                     fmt::arg("misses", offsetof(LaunchBlock, misses)), fmt::arg("size", sizeof(Miss)),
                     fmt::arg("count", offsetof(Miss, count)), fmt::arg("address", offsetof(Miss, address)),
                     fmt::arg("group", offsetof(Miss, group)), fmt::arg("item", offsetof(Miss, item)),
                     fmt::arg("depth", offsetof(Miss, depth)), fmt::arg("callers", offsetof(Miss, callers)),
                     fmt::arg("callerBytes", sizeof(Miss::callers)));
}

std::string permit() {
  return fmt::format(R"(.func (.reg .b32 %ok) $permit(.reg .b64 %block, .reg .b32 %blockBytes,
	.reg .b64 %address, .reg .b32 %bytes, .reg .b32 %privateBytes, .reg .b32 %site, .reg .b32 %half,
	.reg .b64 %calls)
{{
	.reg .pred %p, %isLocal;
	.reg .b32 %word, %high, %count;
	.reg .b64 %at, %end, %limit, %range, %miss;
	mov.b32 %ok, 1;
	cvt.u64.u32 %end, %bytes;
	mov.b64 {{%word, %high}}, %address;
	setp.eq.u32 %isLocal, %high, {local};
	setp.ne.and.u32 %p, %high, {private}, !%isLocal;
	@%p bra $global;
	ld.b32 %count, [%block+{localBytes}];
	selp.b32 %count, %count, %privateBytes, %isLocal;
	cvt.u64.u32 %limit, %count;
	cvt.u64.u32 %at, %word;
	add.s64 %end, %end, %at;
	setp.le.u64 %p, %end, %limit;
	@%p ret;
	bra $miss;
$global:
	add.s64 %end, %end, %address;
	cvt.u64.u32 %limit, %blockBytes;
	sub.s64 %at, %address, %block;
	setp.lt.u64 %p, %at, %limit;
	@%p ret;
{search}{miss}}}
)",
                     fmt::arg("local", ir::kLocalAperture), fmt::arg("private", ir::kPrivateAperture),
                     fmt::arg("localBytes", offsetof(LaunchBlock, localBytes)),
                     fmt::arg("search", searchRanges()), fmt::arg("miss", countMiss()));
}

}  // namespace

std::string library() {
  return ".extern .shared .align 16 .b8 $lds[];\n" + noteGroup() + stop() + kTransfers + permit();
}

}  // namespace wavetank::ptx
