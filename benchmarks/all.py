"""Run every benchmark in turn, each in a process of its own, under the name of the page that holds its figures."""

import argparse
import subprocess
import sys
from pathlib import Path

PAGES = {
    "auto": ["recognition.py"],
    "spotting": ["spotting.py"],
    "papers": ["papers.py", "papers_speed.py"],
    "video": ["video.py", "video_speed.py"],
    "data": ["loading.py"],
    "engine": ["engine.py"],
    "scale": ["scale.py"],
}


def options_for(script, arguments):
    if script == "engine.py":  # It makes its own data.
        return ["--peers", arguments.peers] if arguments.peers else []
    return [arguments.data, *(["--minirocket", arguments.minirocket] if arguments.minirocket else [])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data-set folders")
    parser.add_argument("pages", nargs="*", metavar="PAGE", help=", ".join(PAGES))
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has engine-peers.txt")
    parser.add_argument("--minirocket", metavar="PYTHON", help="a Python that has aeon")
    arguments = parser.parse_intermixed_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder; docs/benchmarks.md says how to lay out the data")
    if unknown := set(arguments.pages) - set(PAGES):
        parser.error(f"there is no page {min(unknown)}; choose from {', '.join(PAGES)}")
    failed = []
    for page in arguments.pages or PAGES:
        for script in PAGES[page]:
            print(f"\n# docs/{page}.md: {script}\n", flush=True)
            command = [sys.executable, Path(__file__).with_name(script), *options_for(script, arguments)]
            if subprocess.run(command, check=False).returncode:
                failed.append(script)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
