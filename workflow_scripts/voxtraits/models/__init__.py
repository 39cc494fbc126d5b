"""Estimators, each with its own fast search."""
