"""Transcripts: finding them, making them, and giving each clip its words."""
