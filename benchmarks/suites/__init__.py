"""The suites that `--only` names, and the simulated clients that they use."""
