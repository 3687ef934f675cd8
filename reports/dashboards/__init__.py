"""A term's or a year's results for the college or a department."""
