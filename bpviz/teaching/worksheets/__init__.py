"""One update as a document: a question sheet, its worked key, or the solution for a real row."""
