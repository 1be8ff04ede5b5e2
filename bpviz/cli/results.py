"""What `train`, `fit` and `distil` print."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from bpviz.analysis.score_text import class_table, column_score_table, number, score_table
from bpviz.cli import console
from bpviz.cli.console import note, say

if TYPE_CHECKING:
    from bpviz.api.runs import TrainedRun

_MOST_CLASSES = 20


def show_run(trained: "TrainedRun", saved: Path | None, as_json: bool) -> None:
    from bpviz.analysis.remarks import remarks_on_scores

    judged, findings, scores = trained.verdict, trained.findings, trained.scores
    if trained.diverged:
        note(f"Error: {trained.stopped}")
    if as_json:
        facts = "epochs", "updates", "seconds", "stopped", "notices", "split", "state", "threshold"
        result = {name: getattr(trained, name) for name in facts}
        result |= {"scores": scores, "verdict": judged, "findings": findings}
        if trained.project.current.committee:
            result["members"] = _members(trained)
        console.say_json(result | {"output": str(saved) if saved else None})
        return
    if trained.project.current.committee:
        _say_committee(trained)
    else:
        _say_network(trained)
    say()
    console.say_table(score_table(scores))
    fairest = [*scores.values()][-1]
    if fairest.get("rare_class") is None and 0 < len(fairest.get("classes", ())) <= _MOST_CLASSES:
        say()
        console.say_table(class_table(fairest))
    if 0 < len(fairest.get("columns", ())) <= _MOST_CLASSES:
        say()
        console.say_table(column_score_table(fairest))
    remarks = remarks_on_scores(trained.model, trained.project.current.dataset, scores)
    for sentence in *remarks, trained.split, judged, *findings:
        say(f"\n{sentence}")


def _members(trained: "TrainedRun") -> list[dict[str, Any]]:
    return [
        {
            "name": (run := member.project.current).name,
            "share": share,
            "network": str(member.model),
            "settings": run.asked.model_dump(mode="json", exclude_unset=True),
        }
        for member, share in zip(trained.members, trained.shares, strict=True)
    ]


def _say_committee(trained: "TrainedRun") -> None:
    say(f"Best fit, in {trained.seconds:.1f} s. {trained.stopped}\n")
    lines = [[m["name"], m["network"], f"{m['share']:.0%}"] for m in _members(trained)]
    console.say_table([["Member", "Network", "Share"], *lines], (0, 1))


def _say_network(trained: "TrainedRun") -> None:
    from bpviz.analysis.sparsity import zero_words
    from bpviz.training.optimizers import optimizer_of

    run = trained.project.current
    method = optimizer_of(run.settings)
    rate = (
        f" at rate {run.settings.learning_rate:g}" if run.settings.applies("learning_rate") else ""
    )
    if not run.remark:
        say(
            f"Network {run.problem.architecture}, {method.title}{rate}: "
            f"{trained.updates:,} updates in {trained.seconds:.2f} s."
        )
    say(trained.stopped)
    if zeros := zero_words(run.problem.architecture, run.cursor.weights, run.cursor.settings):
        say(f"L1 leaves {zeros}.")
    for key, title in method.shown.items():
        if key in trained.state:
            say(f"{title}: {number(trained.state[key])}")
