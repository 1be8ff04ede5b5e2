"""General rules that guess what a column is for, from its name, place and values."""
