"""What the dialogs share, and asking for a file. None of them stops the window's clock."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QListView, QWidget

from bpviz.errors import BpvizError
from bpviz.export.matlab_text import identifier
from bpviz.gui import theme
from bpviz.gui.preferences import preferences
from bpviz.gui.theme import GAP
from bpviz.gui.widgets.basics import STRETCH, Item, button, column, label, row

DATA_FILES = (
    "All files (*);;Tables (*.csv *.tsv *.txt *.data *.xlsx *.mat *.arff *.gz);;Projects (*.bpviz)"
)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, size: tuple[int, int]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(
            min(theme.look.px(size[0]), parent.window().width()),
            min(theme.look.px(size[1]), parent.window().height()),
        )
        self.problem = label("", "error", wrap=True)
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.problem.hide()

    def finish(
        self,
        items: Sequence[Item],
        verb: str = "",
        act: Callable[[], object] = lambda: None,
        extra: Sequence[QWidget] = (),
    ) -> None:
        """Lay out `items` above the buttons. The dialog stays open if `act` complains."""
        self.cancel = button("Cancel" if verb else "Close", self.reject)
        buttons = [self.cancel]
        if verb:
            self.go = button(verb, lambda: self._confirm(act), kind="primary")
            self.go.setDefault(True)
            buttons.append(self.go)
        self.setLayout(column(*items, self.problem, row(*extra, STRETCH, *buttons), margin=2 * GAP))

    def complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _confirm(self, act: Callable[[], object]) -> None:
        try:
            act()
        except BpvizError as error:
            self.complain(str(error))
        else:
            self.accept()


def ask_path(
    parent: QWidget,
    title: str,
    kinds: str,
    then: Callable[[Path], object],
    save_as: str = "",
    several: Callable[[list[Path]], object] | None = None,
) -> None:
    """A file to open or, given a name to suggest, to write. `several` takes more than one."""
    dialog = QFileDialog(
        parent.window(), title, str(preferences().value("folder", str(Path.cwd()))), kinds
    )
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(theme.look.px(780), theme.look.px(480))
    modes = QFileDialog.FileMode
    existing = modes.ExistingFiles if several else modes.ExistingFile
    dialog.setFileMode(modes.AnyFile if save_as else existing)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
        dialog.filterSelected.connect(
            lambda kind: dialog.setDefaultSuffix(kind.split("*")[-1].rstrip(")"))
        )

    def chosen(names: list[str]) -> None:
        paths = list(map(Path, names))
        preferences().setValue("folder", str(paths[0].parent))
        if several and len(paths) > 1:
            several(paths)
        else:
            then(paths[0])

    dialog.filesSelected.connect(chosen)
    dialog.open()
    # Qt's own dialog keeps a folder selected once its name was typed on the way to a file, and
    # then opens that instead. The system's dialog has neither of these widgets.
    field = dialog.findChild(QLineEdit, "fileNameEdit")
    if field and (files := dialog.findChild(QListView, "listView")):
        field.textEdited.connect(files.clearSelection)


def suggested_name(table_name: str, ending: str) -> str:
    stem = Path(table_name).name.partition(".")[0]
    name = ("".join(c if c.isalnum() or c in "-_" else "_" for c in stem) or "network") + ending
    return f"{identifier(name[:-2])}.m" if name.endswith(".m") else name
