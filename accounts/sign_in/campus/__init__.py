"""Signing in through the campus's own service. Of `cas` and `oidc`, only the configured one is ever imported."""
