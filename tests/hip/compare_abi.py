"""Compares wavetank's declarations of HIP's interface with AMD's headers and library."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

AMD_PRELUDE = ["#define __HIP_PLATFORM_AMD__", "#include <hip/hip_runtime_api.h>", "#include <hip/hiprtc.h>"]
OUR_PRELUDE = ["#define WAVETANK_HIP_ABI 5", '#include "api/hip/abi.h"']
SHOW = """
#include <cstdio>
#include <cstring>
#define SHOW(value) std::printf("%s = %lld\\n", #value, (long long)(value));
#define BITS(type, field) { type all; std::memset(&all, 0, sizeof all); all.field = 1; unsigned bits; \\
  std::memcpy(&bits, &all, sizeof bits); std::printf("%s = %u\\n", #field, bits); }
"""


def questions(hip: Path) -> list[str]:
    """A line of C++ for each size, offset and value that abi.h declares."""
    text = re.sub(r"//.*", "", (hip / "abi.h").read_text())
    names = re.findall(r"^STATUS\((\w+)", (hip / "errors.def").read_text(), re.M)
    names += re.findall(r"constexpr \w+ (\w+) =", text)
    for enum, body in re.findall(r"enum (\w+) : int \{(.*?)\}", text, re.S):
        names += [f"sizeof({enum})", *re.findall(r"\b((?:hip|HIP)\w+) =", body)]
    lines = []
    for struct, body in re.findall(r"struct (\w+) \{(.*?)\}", text, re.S):
        names += [f"sizeof({struct})", f"alignof({struct})"]
        for field, bits in re.findall(r"([A-Za-z]\w*)(?:\[\d+\])?( : 1)?;", body):
            if bits:
                lines.append(f"BITS({struct}, {field})")
            else:
                names += [f"offsetof({struct}, {field})", f"sizeof({struct}::{field})"]
    return lines + [f"SHOW({name})" for name in names]


def answers(compiler: str, source_root: Path, lines: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "answers"
        command = [compiler, "-std=c++20", "-w", f"-I{source_root}", "-x", "c++", "-", "-o", str(program)]
        subprocess.run(command, input="\n".join(lines), text=True, check=True)
        return subprocess.check_output([program], text=True).splitlines()


def compare_layouts(compiler: str, source_root: Path) -> list[str]:
    body = [SHOW, "int main() {", *questions(source_root / "api/hip"), "}"]
    ours = answers(compiler, source_root, OUR_PRELUDE + body)
    theirs = answers(compiler, source_root, AMD_PRELUDE + body)
    print(f"compared {len(ours)} sizes, offsets and values")
    problems = [f"{a}, but AMD has {b}" for a, b in zip(ours, theirs, strict=True) if a != b]
    return problems if len(ours) > 500 else [*problems, "too few declarations were found"]


def compare_signatures(compiler: str, source_root: Path) -> list[str]:
    """Declares each entry point again after AMD's header: the compiler refuses if the two differ."""
    header = Path("/usr/include/hip/hip_runtime_api.h").read_text()
    declarations = [
        f'extern "C" {signature};'
        for source in sorted((source_root / "api/hip").glob("*.cpp"))
        for signature, name in re.findall(r"^HIP_API ([\w* ]+?(\w+)\([^{]*\)) \{", source.read_text(), re.M)
        if re.search(rf"\b{name.removesuffix('_spt')}\(", header)
    ]
    answers(compiler, source_root, [*AMD_PRELUDE, *declarations, "int main() {}"])
    print(f"compared {len(declarations)} signatures")
    return [] if len(declarations) > 150 else ["too few entry points were found"]


def exports(library: Path) -> set[str]:
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


def compare_exports(ours: Path, theirs: Path) -> list[str]:
    problems = [f"{symbol} is not exported" for symbol in sorted(exports(theirs) - exports(ours))]
    # Later 5.x releases add to the list, but nothing of wavetank's own may leak.
    return problems + [f"{s} is exported" for s in sorted(exports(ours) - exports(theirs)) if not s.startswith("hip")]


def check_core_exports(core: Path) -> list[str]:
    own = re.compile(r"_Z(NK?|T[ISV]N)8wavetank(7runtime|5Error)")
    return [f"{core.name} exports {symbol}" for symbol in sorted(exports(core)) if not own.match(symbol)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    for name in ("source_root", "core", "library", "amd_library"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    problems = [
        *compare_layouts(arguments.compiler, arguments.source_root),
        *compare_signatures(arguments.compiler, arguments.source_root),
        *compare_exports(arguments.library, arguments.amd_library),
        *check_core_exports(arguments.core),
    ]
    print("\n".join(problems))
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
