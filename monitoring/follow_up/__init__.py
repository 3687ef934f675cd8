"""Closing the loop: alerts, improvement plans, appeals and replies to the class."""
