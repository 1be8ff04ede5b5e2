"""How a file was read and understood, as plain JSON values."""

from typing import Any

import numpy as np

from bpviz.data.features import without_codes
from bpviz.data.roles import Roles
from bpviz.data.series.framing import Framing
from bpviz.data.table import Table


def summarise(table: Table, roles: Roles, framing: Framing | None = None) -> dict[str, Any]:
    columns = [_column(table, roles, position) for position in range(len(table.columns))]
    if framing:
        own = dict.fromkeys(framing.known, "known") | {framing.layout.group: "group"}
        own |= dict.fromkeys(framing.layout.timing.columns, "time")
        columns = [each | {"role": own.get(each["name"], each["role"])} for each in columns]
    return {
        "rows": len(table),
        "header": table.header,
        "task": "forecast" if framing else "autoencode" if roles.autoencodes else roles.task,
        "notices": [*table.notices, *roles.notices],
        "columns": columns,
    }


def _column(table: Table, roles: Roles, position: int) -> dict[str, Any]:
    column = table.columns[position]
    missing = int(np.count_nonzero(column.missing))
    facts: dict[str, Any] = {
        "name": column.name,
        "kind": column.kind,
        "role": roles.role(position),
        "missing": missing,
    }
    if column.kind == "number":
        values = without_codes(column.values, roles.sentinels.get(position, ()))
        real = values[~np.isnan(values)]
        if real.size:
            facts["mean"] = float((real / real.size).sum())
        if position in roles.sentinels:
            facts["sentinels"] = len(values) - len(real) - missing
    if position in roles.reasons:
        facts["reason"] = roles.reasons[position]
    return facts
