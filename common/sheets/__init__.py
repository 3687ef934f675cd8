"""Spreadsheets in and out: `reading` makes sheets of a file, `headers` finds a table's header, `writing` saves one."""
