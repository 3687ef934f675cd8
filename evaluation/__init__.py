"""Questionnaires, rounds, ballots, observations and comments."""
