"""Further inputs: which columns they may be made from, and fitting them to the training rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NoReturn

import numpy as np

from bpviz.data.choices import given_roles
from bpviz.data.encoder import Encoder
from bpviz.data.features import Feature, Source
from bpviz.data.selection import select
from bpviz.data.table import Column, Table
from bpviz.data.terms import Term, Terms
from bpviz.data.wording import quoted, rows_named
from bpviz.errors import InputError
from bpviz.settings import Settings

_LARGEST = 1e150  # whose square, for the spread, is still finite


def asked_terms(table: Table, settings: Settings) -> list[Term]:
    return Terms(table.names).read(settings.features) if settings.features else []


def ingredients(table: Table, settings: Settings, targets: Iterable[int] = ()) -> set[int]:
    """The columns that further inputs are made from. They are read even if they are ignored."""
    names, found = table.names, set()
    barred = dict.fromkeys(select(filter(None, [settings.group]), names), "the group")
    barred |= dict.fromkeys(targets, "the target")
    for term in asked_terms(table, settings):
        for at in map(names.index, term.columns):
            if at in barred:
                _refuse(term, f"'{names[at]}' is {barred[at]}; leave it out, or choose another")
            if (kind := table.columns[at].kind) != "number":
                held = "dates, whose trend and cycles are inputs already"
                held = held if kind == "date" else "categories"
                _refuse(term, f"it needs numbers, and '{names[at]}' holds {held}")
            found.add(at)
    return found


def switched_off(table: Table, settings: Settings) -> set[str]:
    """The names of the columns that reach the network only through further inputs."""
    if not settings.features:
        return set()
    left_out = given_roles(table, settings)[2].keys() & ingredients(table, settings)
    return {table.names[at] for at in left_out}


def off_notices(table: Table, settings: Settings) -> list[str]:
    off = sorted(switched_off(table, settings), key=table.names.index)
    return [f"The network gets {quoted(off)} only through further inputs."] if off else []


def unscaled_feature(term: Term, sources: Sequence[Source], columns: Sequence[Column]) -> Feature:
    """Every row of the table must give it a value or a gap, so that every split can be fitted."""
    names = [source.name for source in sources]
    if absent := [name for name in term.columns if name not in names]:
        _refuse(term, f"'{absent[0]}' is not among this run's inputs")
    first, *other = map(names.index, term.columns)
    feature = Feature(term.title, first, term.op, term.argument, other=other[0] if other else -1)
    raws = [sources[at].read(columns[at]) for at in feature.sources]
    if (rows := np.flatnonzero(feature.is_undefined(*raws))).size:
        why = f"it has no value in {rows_named(rows, 3)}, where '{term.columns[-1]}' is "
        why += f"as low as {raws[-1][rows].min():g}" if raws[-1][rows].any() else "0"
        if term.op == "log":
            shifted = term._replace(argument=float(np.floor(1 - np.nanmin(raws[0]))))
            why += f". A logarithm needs values above 0; try {shifted.spelt(term.columns)}"
        _refuse(term, why)
    if (np.abs(feature.taken(*raws)) > _LARGEST).any():
        _refuse(term, "its values are too large to scale")
    return feature


def terms_of(encoder: Encoder) -> list[Term]:
    return [term_of(feature, encoder.inputs) for feature in encoder.features if feature.is_further]


def term_of(feature: Feature, sources: Sequence[Source]) -> Term:
    return Term(feature.op, tuple(sources[at].name for at in feature.sources), feature.argument)


def with_terms_of(encoder: Encoder, asked: Settings) -> Settings:
    """The settings of a network that keeps its own inputs, made to name them."""
    terms, own = Terms(list(encoder.columns)), terms_of(encoder)
    if asked.features and _unordered(terms.read(asked.features)) != _unordered(own):
        raise InputError(
            "This network keeps the inputs that it was trained with. Leave features out, or train "
            "a new network."
        )
    off = [encoder.inputs[at].name for at in encoder.only_further]
    return asked.changed(
        features=list(map(terms.text, own)) or None,
        ignore=list(dict.fromkeys([*asked.ignore, *off])) or None,
    )


def with_free_name(feature: Feature, others: Iterable[Feature]) -> Feature:
    taken = {other.name for other in others}
    while feature.name in taken:
        feature = replace(feature, name=f"{feature.name}′")
    return feature


def _unordered(terms: list[Term]) -> set[Term]:
    return {
        term._replace(columns=tuple(sorted(term.columns))) if term.op == "product" else term
        for term in terms
    }


def _refuse(term: Term, why: str) -> NoReturn:
    raise InputError(f"The further input {term.spelt(term.columns)} cannot be made: {why}.")
