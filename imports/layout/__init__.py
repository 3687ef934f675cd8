"""Finding the tables in a college's file: their headers, the details above them and the rows that are records."""
