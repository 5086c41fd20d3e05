"""What a cell can mean: a number, a date, a label or nothing. Many cells are read at once."""
