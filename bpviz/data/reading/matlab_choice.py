"""Which variables of a `.mat` file are the inputs and the targets, and which way they lie."""

import re
from contextlib import suppress
from dataclasses import dataclass

from bpviz.data.names import layouts
from bpviz.data.notation import Like
from bpviz.data.reading.expecting import with_role
from bpviz.data.reading.matlab_file import Contents, Variable
from bpviz.data.reading.parts import NO_TARGETS, Part, part_of, training_first, without_split
from bpviz.data.wording import listed
from bpviz.errors import InputError
from bpviz.settings import Settings

_NAMES = re.compile(r"name|head|title", re.IGNORECASE)
# A shorter vector along a matrix's short side is more likely its means than its targets.
_FEWEST_WIDE_CASES = 15


@dataclass(frozen=True)
class Choice:
    inputs: list[Variable]
    targets: list[Variable]

    @property
    def every(self) -> list[Variable]:
        return [*self.inputs, *self.targets]


def holds_names(variable: Variable) -> bool:
    return variable.is_cells and 1 in variable.shape and bool(_NAMES.search(variable.name))


def choose(contents: Contents, settings: Settings, like: Like | None, alone: bool) -> Choice:
    """What the settings name, and a guess at the rest. `alone`: the targets are in another file."""
    inputs = [one for item in settings.variables for one in _named(item, contents)]
    undecided = not (alone or settings.targets_from)
    given = settings.targets_from not in (None, NO_TARGETS) and not alone
    targets = _named(settings.targets_from or "", contents) if given else []
    if undecided and len(inputs) > 1 and any(_part(one).role != "target" for one in inputs):
        targets = [one for one in inputs if _part(one).role == "target"]
    inputs = [one for one in dict.fromkeys(inputs) if one not in targets]
    rest = [v for v in contents.variables.values() if v not in inputs + targets and v.size > 1]
    rest = [one for one in rest if not holds_names(one)]
    inputs = inputs or _as_in_training(rest, like, "input")
    inputs = inputs or _guessed_inputs(rest, targets, contents, undecided)
    if not undecided or targets:
        return Choice(inputs, targets)
    others = [one for one in rest if one not in inputs]
    if like:  # rows to predict need no targets, so doubtful ones are no reason to refuse them
        others = [one for one in others if _shared(inputs[0], one)]
        others = [one for one in others if _part(one).split == _part(inputs[0]).split]
        with suppress(InputError):
            targets = _as_in_training(others, like, "target")
            targets = targets or _guessed_targets(inputs, others, contents, not settings.variables)
    else:
        targets = _guessed_targets(inputs, others, contents, not settings.variables)
    return Choice(inputs, targets)


def _as_in_training(variables: list[Variable], like: Like | None, role: str) -> list[Variable]:
    """Those that the training file's columns were named after, if all are there."""
    ordered = sorted(variables, key=lambda one: training_first(one.name), reverse=True)
    stems = {stem_of(one): one for one in ordered}
    names = with_role(like or {}, role)
    found = [stems.get(name) or stems.get(name.rstrip("0123456789")) for name in names]
    return list(dict.fromkeys(filter(None, found))) if all(found) else []


def stem_of(variable: Variable) -> str:
    """What its columns are named after."""
    name = variable.name.rpartition(".")[2]
    return without_split(name) if part_of(name).split else name


def _part(variable: Variable) -> Part:
    return part_of(variable.name)


def _named(item: str, contents: Contents) -> list[Variable]:
    """Variables, with commas between them. A struct's name stands for its fields."""
    found = []
    for name in filter(None, map(str.strip, item.split(","))):
        if name in contents.objects:
            raise object_refusal(name, contents)
        own = [v for key, v in contents.variables.items() if f"{key}.".startswith(f"{name}.")]
        own = own or [v for key, v in contents.variables.items() if key.lower() == name.lower()]
        if not own:
            raise InputError(f"There is no variable '{name}'; it has {_titles(contents)}.")
        found += own
    return found


def _titles(contents: Contents) -> str:
    return listed([one.title for one in contents.variables.values()], 12) or "none"


def object_refusal(name: str, contents: Contents) -> InputError:
    kind = contents.objects[name]
    remedy = {
        "table": f"writetable({name}, 'data.csv'), and open that",
        "timetable": f"writetimetable({name}, 'data.csv'), and open that",
        "categorical": f"{name} = cellstr({name}), and save it again",
        "string": f"{name} = cellstr({name}), and save it again",
    }.get(kind, "writetable on a table, or cellstr on strings and categories")
    return InputError(
        f"{name} is a MATLAB {kind}, which only MATLAB can read; there, run {remedy}."
    )


def _guessed_inputs(
    rest: list[Variable], targets: list[Variable], contents: Contents, may_pair: bool
) -> list[Variable]:
    fitting = [one for one in rest if all(_shared(one, target) for target in targets)] or rest
    named = [one for one in fitting if _part(one).role == "input"]
    paired = [one for one in named if _counterparts(one, rest)]
    # An x that is smaller than another variable may be no more than an axis.
    largest = max((one.size for one in fitting), default=0)
    likely = paired or [one for one in named if one.size == largest or 1 not in one.shape]
    tables = [name for name, kind in contents.objects.items() if "table" in kind]
    if not fitting or (tables and not likely):
        if contents.objects:
            raise object_refusal([*tables, *contents.objects][0], contents)
        raise InputError("It holds no matrix, vector or cell array; save the data in one.")
    likely = likely or [one for one in fitting if one.size > largest / 10]
    lead = min(likely, key=lambda one: (training_first(one.name), -one.size))
    if 1 not in lead.shape:
        return [lead]
    # Vectors of one length are the columns of a table.
    alike = [one for one in fitting if sorted(one.shape) == sorted(lead.shape)]
    alike = [one for one in alike if _part(one).split == _part(lead).split]
    is_pair = may_pair and len(alike) == 2 and lead in paired
    return [lead] if is_pair else alike


def _counterparts(inputs: Variable, others: list[Variable]) -> list[Variable]:
    wanted = _part(inputs)._replace(role="target")
    return [one for one in others if one is not inputs and _part(one) == wanted]


def _shared(one: Variable, other: Variable) -> set[int]:
    """The lengths that could be the number of cases in both."""
    return set(one.shape) & set(other.shape) - {1}


def _guessed_targets(
    chosen: list[Variable], others: list[Variable], contents: Contents, by_size: bool
) -> list[Variable]:
    inputs, *more = chosen
    if more:
        return []
    own, counterparts = _part(inputs), _counterparts(inputs, others)
    others = [one for one in others if _part(one).split == own.split]
    named = [one for one in others if _part(one).role == "target" and _shared(inputs, one)]
    found = [one for one in counterparts if one in named] or counterparts or named
    if _is_called(inputs, "p"):  # beside P and T, a Y is the network's answer
        found = [one for one in found if _is_called(one, "t")] or found
    if not found:
        for name in contents.objects:
            if part_of(name).role == "target":
                raise object_refusal(name, contents)
    if not found and by_size:
        least = min(max(inputs.shape), _FEWEST_WIDE_CASES)
        found = [one for one in others if max(_shared(inputs, one), default=0) >= least]
        found = [one for one in found if one.size < inputs.size and _part(one).role != "input"]
    if len(found) > 1:
        raise InputError(
            f"The targets for {inputs.title} could be "
            f"{' or '.join(one.title for one in found[:5])}; set targets_from to one."
        )
    return found


def _is_called(variable: Variable, letter: str) -> bool:
    """P, p2 or data.P_train, but not Pressure."""
    return bool(re.search(rf"(?i)(?<![a-z]){letter}(train|test|(?![a-z]))", variable.name))


def count_of_cases(choice: Choice, settings: Settings, like: Like | None) -> tuple[int, bool]:
    """And whether they lie in the first variable's columns."""
    lead = choice.inputs[0]
    ways = [(lead.shape[across], across) for across in (False, True)]
    ways = [way for way in ways if all(way[0] in one.shape for one in choice.every)]
    if len(choice.every) > 1 and any(one.size > 1 for one in choice.every):
        ways = [way for way in ways if way[0] > 1]
    if not ways:
        raise InputError(
            f"{listed([one.title for one in choice.every])} do not hold the same number of "
            "cases; set variables and targets_from to others."
        )
    if like:
        roles = (with_role(like, role) for role in ("input", "target"))
        widths = set(map(len, layouts(list(like), *roles)))
        fitting = [w for w in ways if sum(one.size for one in choice.inputs) // w[0] in widths]
        ways = fitting or ways
    if settings.transpose is not None:
        asked = [way for way in ways if way[1] == settings.transpose]
        if not (asked or like):
            raise InputError(
                f"Read that way, {lead.title} does not fit the other variables; "
                f"set transpose to {'no' if settings.transpose else 'yes'}."
            )
        ways = asked or ways
    if len(ways) == 1 or lead.size == 1:
        return ways[0]
    if lead.shape[0] != lead.shape[1]:
        return max(ways)
    lying = [one.shape[1] == ways[0][0] for one in choice.every if len(set(one.shape)) > 1]
    if not (lying or lead.is_cells or _is_called(lead, "p")):
        raise InputError(
            f"{lead.title} is square; set transpose to yes if each column is a case, or else to no."
        )
    return ways[lying[0] if lying else not lead.is_cells]
