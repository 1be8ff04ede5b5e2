"""From a file, pasted cells or Python data to a `Table`."""

from bpviz.data.reading.formats import read_table, read_text
from bpviz.data.reading.memory import table_from, target_names

__all__ = ["read_table", "read_text", "table_from", "target_names"]
