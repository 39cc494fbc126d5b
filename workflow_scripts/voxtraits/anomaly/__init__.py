"""Atypical speaker profiles, found without labels."""
