import click

from bpviz.cli.console import compile_kernels, say, say_json
from bpviz.cli.options import force_option, json_option
from bpviz.cli.paths import check_path


@click.command("explain")
@click.argument("run")
@click.option("--row", type=click.IntRange(1), default=1, help="A row of the data, counted from 1.")
@click.option("--decimals", type=click.IntRange(2, 12), help="Of the working.")
@click.option("-o", "--output", metavar="OUT.pdf", help="Save it, with the network's diagram.")
@force_option
@json_option
def command(
    run: str, row: int, decimals: int | None, output: str | None, force: bool, as_json: bool
) -> None:
    """Show one row's forward pass, deltas, gradients and update."""
    from bpviz.api.runs import TrainedRun
    from bpviz.project import load_project
    from bpviz.teaching.worksheets.printing.text import as_text
    from bpviz.teaching.worksheets.sheets import origin_of, solution

    trained = TrainedRun(load_project(run))
    if output:
        check_path(output, [run], force, trained.data_files(), (".pdf",))
    compile_kernels(trained.model.dtype)
    steps, origin = trained.explain(row), origin_of(trained.project.current, trained.model)
    if output:
        from bpviz.teaching.worksheets.writing import write_solution

        write_solution(solution(steps.walk, origin, decimals or 0), output, force=force)
    if as_json:
        say_json(steps.to_json())
    else:
        say(f"Wrote {output}." if output else as_text(solution(steps.walk, origin, decimals or 0)))
