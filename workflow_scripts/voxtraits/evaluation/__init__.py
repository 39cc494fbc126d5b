"""Splits, protocols, metrics and inference."""
