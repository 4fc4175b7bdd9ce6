"""Runs clang-tidy on C++ files, several to a translation unit.

clang-tidy spends most of its time matching the standard library's headers, once for each unit. So
files that are compiled alike are joined end to end, which also keeps all of them in the main file,
where some checks alone look. Joining is only a short cut: a file is never failed on the word of a
joined unit, but linted again by itself.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from bisect import bisect_right
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
# For what is built outside the project: examples/embed, and the fuzzers' entry point.
OUTSIDE_FLAGS = ["-std=c++20", f"-I{ROOT / 'include'}", "-DFUZZ_TARGET=try_table"]
# More would save little, and would share the work out less evenly.
MOST_BYTES = 200_000
INCLUDED = re.compile(r'^#include "(.*)"', re.M)
# At the left margin, the name before the first bracket, `=` or base class, unless it is a member's.
DEFINITION = re.compile(
    r"^(?!namespace|template|TEST_|static_assert)\w[^(\[{=\n]*?[ &*](\w+) ?(?:[(\[{=]|: |final)",
    re.M,
)


@dataclass(frozen=True)
class File:
    path: Path
    text: str
    flags: tuple[str, ...]

    def names(self) -> set[str]:
        """Roughly what it defines. A wrong guess costs time and nothing else."""
        return set(DEFINITION.findall(self.text))

    def stands_alone(self) -> bool:
        """Its macros would reach the files after it."""
        return re.search(r"^#(define|undef|pragma)", self.text, re.M) is not None


def sources(compiled: str) -> list[Path]:
    """A unity build compiles a file that only includes the real ones."""
    names = [compiled]
    if Path(compiled).parent.name == "Unity":
        names = INCLUDED.findall(Path(compiled).read_text())
    return [Path(name).resolve() for name in names]


def read_files(build: Path, paths: list[Path]) -> list[File]:
    """The build has judged compiler warnings already, so only flags with a meaning are kept."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {path: entry["command"] for entry in entries for path in sources(entry["file"])}
    files = []
    for path in paths:
        words = shlex.split(commands[path]) if path in commands else OUTSIDE_FLAGS
        flags = [
            word
            for before, word in zip(["", *words], words, strict=False)
            if word.startswith(("-D", "-I", "-std", "-isystem")) or before == "-isystem"
        ]
        text = path.read_text()
        # Only a file that includes its neighbours need be kept from those of other folders.
        if any((path.parent / name).exists() for name in INCLUDED.findall(text)):
            flags.append(f"-iquote{path.parent}")
        files.append(File(path, text, tuple(flags)))
    return files


def form_units(files: list[File]) -> list[list[File]]:
    def fits(file: File, unit: list[File]) -> bool:
        return len(file.text) + size(unit) <= MOST_BYTES and not any(
            file.stands_alone() or other.stands_alone() or file.names() & other.names()
            for other in unit
        )

    alike: dict[tuple[str, ...], list[list[File]]] = defaultdict(list)
    for file in files:
        units = alike[file.flags]
        if unit := next((unit for unit in units if fits(file, unit)), None):
            unit.append(file)
        else:
            units.append([file])
    return sorted((unit for units in alike.values() for unit in units), key=size, reverse=True)


def size(unit: list[File]) -> int:
    return sum(len(file.text) for file in unit)


def tidy(path: Path, flags: tuple[str, ...]) -> str:
    """The complaints, or nothing."""
    command = [*TIDY, str(path), "--", *flags, "-ferror-limit=0", "-fshow-overloads=best"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else done.stdout or f"{path}: {done.stderr}\n"


def lint(unit: list[File]) -> str:
    if len(unit) < 2:
        return "".join(tidy(file.path, file.flags) for file in unit)
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder, "joined.cpp")
        joined.write_text("".join(file.text + "\n" for file in unit))
        complaints = tidy(joined, unit[0].flags)
    if not complaints:
        return ""
    starts = list(accumulate((file.text.count("\n") + 1 for file in unit), initial=1))
    lines = re.findall(r"joined\.cpp:(\d+):\d+: error", complaints)
    blamed = {unit[bisect_right(starts, int(line)) - 1] for line in lines} or set(unit)
    print("Linting singly:", *sorted(file.path.name for file in blamed), file=sys.stderr)
    # The rest go again, since a clash of names can hide their faults.
    rest = [file for file in unit if file not in blamed]
    return "".join(lint([file]) for file in unit if file in blamed) + lint(rest)


def main() -> int:
    build, *paths = (Path(word).resolve() for word in sys.argv[1:])
    units = form_units(read_files(build, sorted(paths)))
    with ThreadPoolExecutor(int(os.environ.get("JOBS", 0)) or os.cpu_count()) as pool:
        complaints = "".join(pool.map(lint, units))
    print(f"{complaints}clang-tidy: {len(paths)} files in {len(units)} units")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
