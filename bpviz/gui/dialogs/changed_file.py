"""What has changed in a project's data file, the score on its new rows, and training on them."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from bpviz.gui.dialogs.base import DATA_FILES, Dialog, ask_path
from bpviz.gui.widgets.basics import STRETCH, Elided, Item, label
from bpviz.gui.widgets.score_card import ScoreCard
from bpviz.workbench.bench import Workbench
from bpviz.workbench.updating import Review


def look_for_rows(window: QWidget, bench: Workbench) -> None:
    """Asks for the file if it cannot be found."""

    def review(path: Path) -> None:
        bench.updater.review(path)

    title = f"Where is {bench.state.project.source.table.name} now?"
    bench.updater.review(lost=lambda: ask_path(window, title, DATA_FILES, review))


class ChangedFileDialog(Dialog):
    def __init__(self, window: QWidget, bench: Workbench, review: Review) -> None:
        change, scored = review
        super().__init__(window, "The data has changed", (640, 180))
        self.about = label(str(change), "title", wrap=True)
        items: list[Item] = [self.about, Elided(change.source.path, "muted")]
        self.score = scored and ScoreCard(scored)
        if self.score:
            items += [label(f"{change.run.name} on the new rows:", wrap=True), self.score]
        if notices := [*change.notices, *(scored.remarks if scored else ())]:
            items.append(label("\n".join(notices[:4]), "warning", wrap=True))
        making = (
            "runs Best fit again" if change.run.committee else "makes a run with these settings"
        )
        splits = (
            "The latest rows are held out, as before."
            if change.run.dataset.division.looks_ahead
            else "The old rows keep their splits."
        )
        plan = f"Training {making}, on the file as it is now. {splits} Your runs are kept."
        self.finish(
            [*items, label(plan, "muted", wrap=True), STRETCH],
            "Train on the new rows" if len(change.new) else "Train again",
            lambda: bench.updater.train(change),
        )
        self.ensurePolished()
        self.resize(self.width(), self.heightForWidth(self.width()))
        self.cancel.setText("Not now")
        self.cancel.setAccessibleName("Not now")
