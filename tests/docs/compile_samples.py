"""Compiles and links every C and C++ sample in the README and docs/.

    compile_samples.py SOURCE_FOLDER LIBAF CC CXX

A sample with a main() is a whole program. Any other is the body of a function: it declares all
that it uses, and may rely on the headers in LANGUAGES.
"""

import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple


class Language(NamedTuple):
    flags: list
    headers: list


LANGUAGES = {
    "c": Language(["-xc", "-std=c99"], ["stdio.h", "stdlib.h"]),
    "cpp": Language(["-xc++", "-std=c++17"], ["cstdio", "iostream", "string", "vector"]),
}
SAMPLE = re.compile(r"^ *```(c|cpp)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def samples_in(root, language):
    """Each begins with a #line, so that errors point into the page."""
    for page in [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for match in SAMPLE.finditer(text):
            if match[1] == language:
                line = text.count("\n", 0, match.start(2)) + 1
                yield f'#line {line} "{page.relative_to(root)}"\n{dedent(match[2])}'


def program_of(bodies, headers):
    lines = [f"#include <{header}>" for header in ["anyfire.h", "arrayfire.h", *headers]]
    lines += INCLUDE.findall("".join(bodies))
    for number, body in enumerate(bodies):
        lines.append(f"void sample{number}(void) {{\n{INCLUDE.sub('', body)}}}")
    return "\n".join([*lines, "int main(void) { return 0; }\n"])


def main(root, library, compilers):
    count = failures = 0
    for name, language in LANGUAGES.items():
        samples = list(samples_in(root, name))
        count += len(samples)
        programs = [sample for sample in samples if re.search(r"\bmain\(", sample)]
        bodies = [sample for sample in samples if sample not in programs]
        if bodies:
            programs.append(program_of(bodies, language.headers))
        command = [compilers[name], *language.flags, "-Werror", f"-I{root}/include", "-"]
        command += ["-xnone", library, "-o", "/dev/null"]
        for program in programs:
            failures += subprocess.run(command, input=program.encode()).returncode != 0
    print(f"{count} samples, {failures} failed compiler runs")
    return 0 if count > 0 and failures == 0 else 1


if __name__ == "__main__":
    source, libaf, cc, cxx = sys.argv[1:]
    sys.exit(main(Path(source), libaf, {"c": cc, "cpp": cxx}))
