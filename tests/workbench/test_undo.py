import pytest
from numpy import array_equal as same

from bpviz.analysis.naming import Weight

ACTIONS = {
    "network": lambda bench: bench.editor.change(hidden=4),
    "data": lambda bench: bench.editor.change(scaling="unit"),
    "rate": lambda bench: bench.editor.change(learning_rate=0.5),
    "method": lambda bench: bench.editor.change(optimizer="adam"),
    "weight": lambda bench: bench.editor.set_weights({Weight(1, 0, 0): 2}),
    "update": lambda bench: bench.editor.apply(bench.walk()),
    "seed": lambda bench: bench.editor.reset_with_new_seed(),
    "reset": lambda bench: bench.editor.reset(),
}
CASES = [
    (action, epochs) for action in ACTIONS for epochs in (0, 2) if (action, epochs) != ("reset", 0)
]


def shown(bench):
    runs = [(run.name, run.asked.model_dump(), run.cursor.weights.tolist()) for run in bench.runs]
    return bench.run.name, runs


@pytest.mark.parametrize(("action", "epochs"), CASES)
def test_undo_takes_a_change_back_and_redo_makes_it_again(bench, action, epochs):
    bench.train(epochs)
    before = shown(bench)
    ACTIONS[action](bench)
    bench.settle()
    after = shown(bench)
    assert after != before
    for _ in range(2):
        bench.editor.undo()
        assert shown(bench) == before
        bench.editor.redo()
        assert shown(bench) == after


@pytest.mark.parametrize(("action", "epochs"), CASES)
def test_training_since_a_change_survives_its_undo_and_redo(bench, action, epochs):
    bench.train(epochs)
    ACTIONS[action](bench)
    bench.settle()
    run = bench.train(1)
    weights = run.latest.weights
    for move in bench.editor.undo, bench.editor.redo:
        move()
        assert run in bench.runs
        assert same(run.latest.weights, weights)


def test_training_since_an_undo_survives_the_redo(bench):
    old, new = bench.run, bench.change(hidden=4)
    bench.editor.undo()
    bench.train(1)
    bench.editor.redo()
    assert bench.runs == [new, old]
    assert old.name != new.name


def test_a_deleted_run_comes_back_in_its_place(bench):
    first, second = bench.train(1), bench.change(hidden=4)
    bench.editor.delete(first)
    bench.editor.undo()
    assert bench.runs == [first, second]
    bench.editor.redo()
    assert bench.runs == [second]


def test_a_new_change_leaves_nothing_to_redo(bench):
    bench.change(hidden=4)
    bench.editor.undo()
    run = bench.change(hidden=5)
    bench.editor.redo()
    assert bench.runs == [run]


def test_undo_never_gives_two_runs_one_name(bench):
    bench.change(hidden=4)
    bench.train(1)
    bench.editor.reset()
    for move in [bench.editor.undo] * 2 + [bench.editor.redo] * 2:
        move()
        assert len({run.name for run in bench.runs}) == len(bench.runs)


def test_undo_leaves_the_epochs_that_training_added(bench):
    run = bench.train()
    spare = bench.change(hidden=4)
    bench.editor.choose(run)
    bench.editor.delete(spare)
    bench.train(1)
    bench.editor.undo()
    assert bench.run is run
    assert run.settings.epochs == 16


def test_a_setting_is_undone_and_redone_in_its_own_run(bench):
    other = bench.train(1)
    bench.editor.reset()
    run = bench.train(1)
    bench.change(learning_rate=0.5)
    bench.editor.choose(other)
    bench.editor.undo()
    assert run.settings.learning_rate == 0.1
    bench.editor.redo()
    assert (run.settings.learning_rate, other.settings.learning_rate) == (0.5, 0.1)


@pytest.mark.parametrize("rewound", [False, True])
def test_undoing_a_setting_of_an_ended_or_rewound_run_branches_from_the_cursor(bench, rewound):
    run = bench.train(1)
    bench.change(learning_rate=0.5)
    if rewound:
        bench.train(3)
        bench.rewind(2)
    else:
        bench.train()
    standing = run.standing
    bench.editor.undo()
    assert bench.run.settings.learning_rate == 0.1
    assert same(bench.run.latest.weights, standing.cursor.weights)
    assert run.standing is standing
    bench.editor.redo()
    assert bench.runs == [run]
    assert run.standing is standing
