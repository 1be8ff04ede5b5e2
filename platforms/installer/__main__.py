"""Build the Windows installer, on Linux or on Windows."""

import argparse
import os
import subprocess
from importlib.metadata import distributions
from pathlib import Path, PureWindowsPath

from platforms.installer.contents import gather
from platforms.installer.tools import HERE, ROOT, call, makensis


def pack(stage: Path, folder: Path, quick: bool = False) -> Path:
    (bpviz,) = distributions(name="bpviz", path=[str(stage / "runtime/Lib/site-packages")])
    installer = folder / f"bpviz-{bpviz.version}-setup.exe"
    listing = stage.with_name("installed.txt")
    # Backwards, so that each folder comes after what it holds and can be removed in its turn.
    paths = sorted(stage.rglob("*"), reverse=True)
    lines = [f"{PureWindowsPath(path.relative_to(stage))}\r\n" for path in paths]
    listing.write_bytes("".join(lines).encode("utf-16-le"))
    names = {
        "VERSION": bpviz.version,
        "STAGE": stage,
        "LISTING": listing,
        "KILOBYTES": sum(path.stat().st_size for path in paths) // 1024,
        "COMPRESSOR": "zlib" if quick else "lzma",
        "OUTPUT": installer,
        # Wine's 64-bit half cannot run the usual 32-bit installer, which is all that NSIS for
        # Windows can make.
        "TARGET": "x86-unicode" if os.name == "nt" else "amd64-unicode",
    }
    folder.mkdir(parents=True, exist_ok=True)
    defined = [f"-D{name}={value}" for name, value in names.items()]
    call(makensis(), "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defined, HERE / "bpviz.nsi")
    return installer


def main() -> None:
    parser = argparse.ArgumentParser("python -m platforms.installer", description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="for the parts")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="for the installer")
    parser.add_argument("--quick", action="store_true", help="compress less")
    options = parser.parse_args()
    makensis()  # if it is missing, say so before the downloads
    try:
        stage = gather(options.work.resolve() / "installer")
        installer = pack(stage, options.output.resolve(), options.quick)
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"{Path(error.cmd[0]).name} failed, so no installer was built.") from None
    print(f"{installer}: {installer.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
