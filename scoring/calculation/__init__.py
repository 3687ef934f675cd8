"""From a term's ratings and marks to its result rows."""
