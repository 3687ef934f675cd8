"""What every form needs when it is sent twice, from a stale page, or after the session has ended."""
