"""Surveys of learning state, clubs, graduates and employers."""
