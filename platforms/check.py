"""Run bpviz as other machines would, on x64 Linux. See docs/platforms.md.

python platforms/check.py [wine|arm|x86|avr|wheels]... [--work FOLDER]
"""

import argparse
import importlib
import sys
import time
import traceback
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PARTS = ("wheels", "x86", "avr", "arm", "wine")  # each is a module with `check(work)`


def passes(part: str, work: Path) -> bool:
    from platforms.tools import Failure

    print(f"== {part}", flush=True)
    work.mkdir(parents=True, exist_ok=True)
    started, passed = time.perf_counter(), False
    try:
        importlib.import_module(f"platforms.{part}").check(work)
        passed = True
    except (Failure, SystemExit) as failure:
        print(failure)
    except Exception:
        traceback.print_exc()
    outcome = "passed" if passed else "FAILED"
    print(f"== {part} {outcome} in {time.perf_counter() - started:.0f} s", flush=True)
    return passed


def main() -> int:
    import platformdirs

    parser = argparse.ArgumentParser(description="Run bpviz as other machines would.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    kept = platformdirs.user_cache_path("bpviz-platforms")
    parser.add_argument("--work", type=Path, default=kept, help=f"for downloads (default {kept})")
    asked = parser.parse_args()
    if unknown := [part for part in asked.parts if part not in PARTS]:
        parser.error(f"there is no check named {unknown[0]}; choose from {', '.join(PARTS)}")
    failed = [
        part for part in asked.parts or PARTS if not passes(part, asked.work.absolute() / part)
    ]
    print(f"Failed: {', '.join(failed)}" if failed else "All passed.")
    return bool(failed)


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    if all(map(find_spec, ("numba", "pytest"))):
        sys.exit(main())
    import start  # this Python lacks what the checks need

    start.main(["platforms", *sys.argv[1:]])
