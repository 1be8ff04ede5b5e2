from bpviz.data.encoder import Encoder
from bpviz.errors import InputError


def refuse_forecast(encoder: Encoder) -> None:
    """For a job that takes rows one by one."""
    if encoder.framing:
        raise InputError(
            "This network forecasts a series, and does not answer separate rows. Use forecast, "
            "which can start from a newer file; or train anew on that file."
        )
