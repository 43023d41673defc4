"""`python -m benchmarks [NAME...]` runs benchmarks and writes their tables into the docs."""

import re
import subprocess
import sys
from pathlib import Path

PAGE_PATH = Path(__file__).parent.parent / "docs" / "benchmarks.md"
SECTION_PATTERN = r"(<!-- ({}) -->\n).*?(<!-- end -->)"


def main(names: list[str]) -> None:
    sections = re.findall(SECTION_PATTERN.format(r"\w+"), PAGE_PATH.read_text(), re.DOTALL)
    known_names = [name for _, name, _ in sections]
    if unknown_names := set(names) - set(known_names):
        sys.exit(f"There is no benchmark {min(unknown_names)}. Use {', '.join(known_names)}.")
    for name in names or known_names:
        # A separate process isolates the peak memory and thread settings of each benchmark.
        program = f"from benchmarks.{name} import run; print(run().strip())"
        tables = subprocess.check_output([sys.executable, "-c", program], text=True)
        print(f"## {name}\n\n{tables}", flush=True)
        page_text = PAGE_PATH.read_text()
        match = re.search(SECTION_PATTERN.format(name), page_text, re.DOTALL)
        PAGE_PATH.write_text(page_text[: match.end(1)] + tables + page_text[match.start(3) :])


main(sys.argv[1:])
