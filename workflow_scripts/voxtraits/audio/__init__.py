"""From any audio file to clean clips."""
