"""Calling exported functions in the real Octave."""

import subprocess

import numpy as np
import scipy.io


def literal(cell):
    if isinstance(cell, str):
        return f"char({list(cell.encode())})"
    return "[]" if cell is None else repr(float(cell))


def cell_array(rows):
    return "{" + ";".join(",".join(map(literal, row)) for row in rows) + "}"


def run(octave, folder, script):
    """The fields that the script gives to `out`. A warning fails."""
    (folder / "caller.m").write_text(f"{script}\nsave('-v7', 'out.mat', 'out');", "utf-8")
    done = subprocess.run(
        [octave, "--norc", "--no-history", "--quiet", "caller.m"], cwd=folder, capture_output=True
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    out = scipy.io.loadmat(folder / "out.mat")["out"]
    return {name: out[name].item() for name in out.dtype.names}


def parsed_strictly(name):
    """Lines that read the function with Octave's own extensions forbidden."""
    return (
        f"warning('error', 'Octave:language-extension'); nargin('{name}');"
        "warning('off', 'Octave:language-extension');\n"
    )


def texts(cells):
    """Of a cell array of bytes."""
    return [np.asarray(cell, np.uint8).tobytes().decode() for cell in cells.ravel()]
