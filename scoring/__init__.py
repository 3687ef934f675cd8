"""Rule sets, the formulas, results and publication."""
