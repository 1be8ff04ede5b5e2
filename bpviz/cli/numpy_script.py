import click

from bpviz.cli.console import compile_kernels, note, progress_bar, say, say_json
from bpviz.cli.options import force_option, json_option
from bpviz.cli.paths import check_path


@click.command("numpy")
@click.argument("run")
@click.option("-o", "--output", metavar="OUT.py", help="Write the script, and do not print it.")
@force_option
@json_option
def command(run: str, output: str | None, force: bool, as_json: bool) -> None:
    """Print a short NumPy script that trains a dense network to the same weights.

    RUN is a .bpviz project, or data to train on with automatic settings.
    """
    from bpviz.cli.opening import open_as_it_is
    from bpviz.teaching.script import script_writer

    project = open_as_it_is(run)
    if output:
        check_path(output, [run], force, project.data_files(), (".py",))
    write = script_writer(project)
    compile_kernels(project.current.problem.dtype)
    with progress_bar("Training") as show:
        script = write(lambda share: show(share, ""))
    files = list(map(str, script.save(output, force))) if output else []
    if as_json:
        say_json({"files": files} if output else {"text": script.text})
    elif output:
        say(f"Wrote {' and '.join(files)}. {script.about}")
    else:
        say(script.text.rstrip())
        note(script.about)
