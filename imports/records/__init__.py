"""Reading a table's rows as records, matching them to what is stored, and writing the difference."""
