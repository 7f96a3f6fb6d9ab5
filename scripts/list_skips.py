"""Says what a run of CTest skipped, and why.

CTest itself shows the output only of a test that failed, and knows nothing of pytest's cases.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def skips(report: Path) -> Iterator[str]:
    for test in ElementTree.parse(report).iter("testcase"):
        lines = test.findtext("system-out", "").strip().splitlines()
        reasons = [line for line in lines if line.lower().startswith("skipped")]
        if not reasons and test.find("skipped") is not None:
            reasons = lines[-1:]
        for reason in reasons:
            yield f"{test.get('name')}: {reason}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="what ctest --output-junit wrote")
    if found := list(skips(parser.parse_args().report)):
        print("\nWhat was skipped, and why:", *found, sep="\n  ")


if __name__ == "__main__":
    main()
