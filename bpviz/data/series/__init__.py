"""A series becomes a table with a row for each starting point, on which a network trains as usual.

timing → timeline → choosing (seasons, smoothing, companions) → Framing → windows → preparing
"""
