"""Gathering the samples that a model trains on."""
