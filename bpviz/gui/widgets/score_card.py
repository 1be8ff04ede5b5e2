"""A model's score on other rows, with what may flatter it."""

from PySide6.QtWidgets import QWidget

from bpviz.gui import theme
from bpviz.gui.widgets.basics import card, column, label, neat_digits
from bpviz.gui.widgets.tables import Cells
from bpviz.jobs.scoring import Scored


class ScoreCard(QWidget):
    def __init__(self, scored: Scored) -> None:
        super().__init__()
        headers, *lines = zip(*scored.table(), strict=True)  # a line for each set of rows
        self.table = Cells("Scores")
        self.table.fill_rows(headers, [[name, *map(neat_digits, rest)] for name, *rest in lines])
        self.table.setFixedHeight(theme.look.px(self.table.line * (len(lines) + 1) + 12))
        self.notices = label("\n".join(scored.notices), "warning", wrap=True)
        self.setLayout(column(card(self.table), self.notices, spacing=4))
        self.notices.setVisible(bool(scored.notices))
