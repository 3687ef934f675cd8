"""Acting on problems: alerts, improvement plans, appeals and replies to the class."""
