import click

from bpviz.cli.console import compile_kernels, say, say_json
from bpviz.cli.options import force_option, json_option
from bpviz.cli.paths import check_path


@click.command("export")
@click.argument("run")
@click.argument("out")
@force_option
@json_option
def command(run: str, out: str, force: bool, as_json: bool) -> None:
    """Write a network as .npz, .json, .csv, .onnx, .c, .py, .m or .xlsx.

    RUN is a .bpviz project, or an .npz or .json export. The suffix of OUT chooses the format.
    """
    from bpviz.api.runs import load
    from bpviz.export import export_model

    loaded = load(run)
    check_path(out, [run], force, loaded.data_files())
    compile_kernels(loaded.model.dtype)
    message = export_model(loaded.final, out, loaded.data_files(), force)
    if as_json:
        say_json({"output": out, "message": message})
    else:
        say(message)
