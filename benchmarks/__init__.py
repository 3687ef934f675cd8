"""Benchmarks on the simulated college. docs/performance.md says how to run them."""
