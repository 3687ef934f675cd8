"""Notices to people, and the outbox that sends them through a channel."""
