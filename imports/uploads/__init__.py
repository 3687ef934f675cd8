"""An upload's way through the pages and the API: stored, previewed and confirmed."""
