"""Drafts, publications and corrections, and who may see them."""
