"""A sheet's blocks as PDF, LaTeX, HTML and plain text."""
