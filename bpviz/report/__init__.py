"""What goes into a paper: the report, its tables and figures, the method and the formula."""
