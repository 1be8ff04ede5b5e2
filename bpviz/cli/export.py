import click

from bpviz.cli.console import compile_kernels, say, say_json
from bpviz.cli.options import json_option
from bpviz.cli.paths import check_output, data_files


@click.command("export")
@click.argument("run")
@click.argument("out")
@json_option
def command(run: str, out: str, as_json: bool) -> None:
    """Write a network as .npz, .json, .csv, .onnx, .c, .py or .xlsx.

    RUN is a .bpviz project, or an .npz or .json export. The suffix of OUT chooses the format.
    """
    from bpviz.api.runs import load
    from bpviz.export import export_model

    loaded = load(run)
    check_output(out, [run, *data_files(loaded, run, out)])
    compile_kernels(loaded.model.weights.dtype)
    message = export_model(loaded.model, out)
    if as_json:
        say_json({"output": out, "message": message})
    else:
        say(message)
