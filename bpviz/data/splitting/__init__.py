"""Choosing the rows to hold out, so that their score foretells the score on new data."""
