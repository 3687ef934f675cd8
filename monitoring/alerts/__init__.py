"""Raising alerts, and acting on them."""
