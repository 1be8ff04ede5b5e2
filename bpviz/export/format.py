"""What every export format provides."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bpviz.export.forecast import SMALLER, Forecast
from bpviz.export.steps import Steps
from bpviz.files import StrPath
from bpviz.files.guarding import beginning_of
from bpviz.model import Model


@dataclass(frozen=True, kw_only=True)
class Format:
    title: str
    purpose: str
    files: Callable[[Steps, Path], dict[Path, bytes]]  # the named file first
    calling: Callable[[Steps, Path], str]
    forecasting: Callable[[Forecast, Path], str]  # `calling`, for a forecast
    convolution: bool = False
    most_weights: int | None = None
    obstacle: Callable[[Steps], str | None] = lambda steps: None
    remark: Callable[[Steps], str] = lambda steps: ""
    interval_mark: bytes = b""  # a pattern for how its `interval_file` begins, if it writes one

    def usage(self, model: Model, path: StrPath) -> str:
        """A few lines that show how to call the exported file."""
        steps = Steps.of(model)
        if steps.forecast:
            return self.forecasting(steps.forecast, Path(path))
        return self.calling(steps, Path(path))

    def misfit(self, steps: Steps) -> str | None:
        """Why this format cannot express the model."""
        model = steps.model
        if not self.convolution and any(n.architecture.convolutional for n in steps.members):
            return f"The {self.title} export holds dense layers, and no convolution or pooling."
        if self.most_weights and model.weight_count > self.most_weights:
            kind = "committee" if steps.is_committee else "network"
            return (
                f"The {self.title} export holds up to {self.most_weights:,} weights, and this "
                f"{kind} has {model.weight_count:,}; {shrinking(steps)}."
            )
        matrix = steps.forecast.matrix_size if steps.forecast else 0
        if self.most_weights and model.weight_count + matrix > self.most_weights:
            return (
                f"The {self.title} export holds up to {self.most_weights:,} weights, and this "
                f"forecast has {model.weight_count:,}, and {matrix:,} in its smoothing's matrix; "
                f"{SMALLER}."
            )
        return self.obstacle(steps)

    def earlier_interval(self, path: Path) -> Path | None:
        """The `interval_file` that an earlier export left beside the path."""
        file = interval_file(path)
        own = self.interval_mark and re.match(self.interval_mark, beginning_of(file))
        return file if own else None


def interval_file(path: Path) -> Path:
    return path.with_name(f"{path.stem}.interval{path.suffix}")


def shrinking(steps: Steps) -> str:
    """Advice for a model that is too large."""
    if steps.is_committee:
        return "distil it into one small network (bpviz distil)"
    return "use smaller layers"
