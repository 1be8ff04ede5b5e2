"""A cache that lets go when what it describes is closed."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_RESULTS = 4  # for each owner


def while_it_lives(function: Function) -> Function:
    """Remember results for as long as the first argument lives. They must not refer to it."""
    results: weakref.WeakKeyDictionary[Any, dict[Any, Any]] = weakref.WeakKeyDictionary()

    @functools.wraps(function)
    def remembered(owner: Any, *args: Any) -> Any:
        known = results.get(owner, {})
        if args not in known:
            known = dict([*known.items()][1 - _MOST_RESULTS :]) | {args: function(owner, *args)}
            results[owner] = known
        return known[args]

    return cast(Function, remembered)
