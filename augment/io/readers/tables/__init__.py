"""Text files, worksheets and DataFrames: from lines, to cells, to the roles of columns, to a `Log`."""
