"""The Reading dialog offers the control that its message names."""

from pathlib import Path

from bpviz import settings
from bpviz.gui.dialogs import reading
from bpviz.gui.dialogs.reading import ReadingDialog

CASES = Path(__file__).parents[1] / "cases"


def test_every_reading_setting_has_a_control():
    wanted = {name for name in settings.NAMES if settings.place(name).group == "reading"}
    groups = [*reading._GROUPS.values(), *reading._MATLAB_GROUPS.values()]
    assert wanted <= {name for names in groups for name in names}


def test_a_refusal_shows_the_lines_and_leads_to_its_control(start, tmp_path):
    path = tmp_path / "short.csv"
    path.write_text("a,b,y\n1,2,3\n4,5\n6,7,8\n2,1,5\n")
    app = start()
    app.open(path)
    dialog = app.dialog(ReadingDialog)
    assert "set Uneven rows to skip" in dialog.problem.text() and not dialog.go.isEnabled()
    assert dialog.focusWidget() is dialog.fields["bad_rows"].widget
    assert dialog.table.cells.text(2, 0) == "4,5" and "sheet" not in dialog.fields
    app.choose(dialog.fields["bad_rows"].widget, "skip")
    assert dialog.go.isEnabled() and "Left out line 3" in dialog.about.text()
    assert dialog.table.cells.row_name(1) == "line 4"


def test_a_workbook_offers_its_sheets_by_name(start):
    app = start()
    path = str(CASES / "near_empty_sheet.xlsx")
    ReadingDialog(app.window, app.bench, path, settings.Settings(), print).open()
    app.settle()
    dialog = app.dialog(ReadingDialog)
    assert "separator" not in dialog.fields and dialog.table.cells.headers == ("a", "b", "y")
    app.choose(dialog.fields["sheet"].widget, "blank form")
    assert "a1" in dialog.table.cells.headers
