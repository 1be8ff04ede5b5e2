import click

from bpviz.cli.console import compile_kernels, say, say_json, say_table
from bpviz.cli.options import json_option


@click.command("formula")
@click.argument("run")
@click.option("--latex", is_flag=True, help="As LaTeX, and not as text.")
@click.option("--weights", is_flag=True, help="The tables of weights, and not the equations.")
@json_option
def command(run: str, latex: bool, weights: bool, as_json: bool) -> None:
    """Print a small network as an equation, from raw inputs to real units."""
    from bpviz.api.runs import load

    trained = load(run)
    compile_kernels(trained.model.dtype)
    formula = trained.formula()
    if as_json:
        layers = [layer.to_dict("index") for layer in formula.weights]
        say_json({"text": formula.text, "latex": formula.latex, "weights": layers})
    elif not weights:
        say(formula.latex if latex else formula.text)
    elif latex:
        say("\n".join(sheet.latex() for sheet in formula.sheets))
    else:
        for sheet in formula.sheets:
            say(sheet.caption)
            say_table(sheet.cells())
