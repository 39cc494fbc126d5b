"""Recordings, scores and labels."""
