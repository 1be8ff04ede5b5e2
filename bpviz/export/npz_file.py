"""`.npz`: plain NumPy arrays."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np

from bpviz.export import forecast_fields
from bpviz.export.fields import check_mark, fields_of, model_from
from bpviz.export.format import Format
from bpviz.export.importing import check_size
from bpviz.export.steps import Steps
from bpviz.model import Model
from bpviz.project.members import require


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    fields = fields_of(steps)
    fields["details"] = json.dumps(fields["details"])
    file = io.BytesIO()
    np.savez(file, **fields)
    return {path: file.getvalue()}


def read(path: Path) -> Model:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_size(sum(member.file_size for member in members))
        # Other methods unpack without regard to the size that the archive states.
        plain = {m.compress_type for m in members} <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
        require(plain, "it is packed in a way that NumPy does not use")
    with np.load(path, allow_pickle=False) as arrays:
        check_mark(arrays)
        fields = dict(arrays)
    for key, values in fields.items():
        # Empty items take no room in a file, however many its header promises.
        require(values.nbytes or values.shape == (0,), f"{key} is empty")
    return model_from(fields, json.loads(str(fields["details"])))


def _calling(steps: Steps, path: Path) -> str:
    prefix, shape = steps.members[0].prefix, steps.members[0].stages[0].W.shape
    return (
        "import bpviz, numpy\n"
        f"arrays = numpy.load({path.name!r})\n"
        f'arrays["{prefix}W1"], arrays["{prefix}b1"]  # W[to][from], of shape {shape}\n'
        'arrays["offset"], arrays["scale"]  # input = (raw - offset) * scale\n'
        f"bpviz.load({path.name!r}).predict(rows)  # the whole model again"
    )


FORMAT = Format(
    title="NumPy arrays",
    purpose="Weights, scaling and names for your own NumPy code; opens again in bpviz.",
    files=_files,
    calling=_calling,
    forecasting=forecast_fields.calling,
    convolution=True,
)
