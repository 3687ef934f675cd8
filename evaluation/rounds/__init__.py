"""Rounds: setting up, opening and closing them, their response rates, and chasing students."""
