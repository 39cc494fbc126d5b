"""Saved models and their use on new audio."""
