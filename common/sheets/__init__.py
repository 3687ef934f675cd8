"""Spreadsheets in and out: `reading` makes sheets of a file, `table` finds the table, `writing` saves one."""
