"""What a newly opened file leaves open is a click away."""

from pathlib import Path

from bpviz.gui.dialogs.typed_table import TypedTableDialog

CASES = Path(__file__).parents[1] / "cases"


def test_a_guessed_target_is_asked_about_until_it_is_chosen(start):
    app = start()
    bar = app.workspace.questions
    assert not bar.isVisible()
    app.open(CASES / "cost_ads_profit.csv")
    assert bar.guess.text() == "profit (a guess)"
    app.click(next(each for each in bar.others if each.text() == "ads"))
    app.settle()
    assert app.run.dataset.encoder.targets == ("ads",) and not bar.isVisible()


def test_space_accepts_the_guess(start):
    app = start(str(CASES / "cost_ads_profit.csv"), epochs=3)
    assert app.workspace.questions.isVisible()
    app.train()
    assert app.run.latest.stopped and not app.workspace.questions.isVisible()


def test_a_click_goes_to_a_wild_cell(start):
    app = start(str(CASES / "one_off_codes.csv"))
    bar = app.workspace.questions
    assert "-999 on line 9" in bar.about_cell.words
    app.click(bar.go)
    data = app.workspace.front()
    assert data.rows.currentIndex().data() == "-999"
    app.choose(data.wild, "line 22, b: 80000")
    assert data.rows.currentIndex().data() == "80000"


def test_an_input_that_alone_gives_the_answer_can_be_ignored_from_the_verdict(start):
    app = start(str(CASES / "calibration_adc_tenths.csv"), epochs=20)
    app.train()
    results = app.tab("results")
    assert "'adc' alone gives the answer" in results.verdict.text()
    app.click(results.ignore)
    app.settle()
    assert [source.name for source in app.run.dataset.encoder.inputs] == ["ambient"]
    assert not results.ignore.isVisible()


def test_a_typed_truth_table_has_classes(start):
    app = start()
    app.press("Ctrl+N")
    dialog = app.dialog(TypedTableDialog)
    dialog.table.paste("0\t0\t0\n0\t1\t0\n1\t0\t0\n1\t1\t1")
    app.click(dialog.go)
    app.settle()
    app.train()
    assert app.run.problem.architecture.outputs == 1
    assert app.tab("summary").figures["train"].words == "100.0%"
