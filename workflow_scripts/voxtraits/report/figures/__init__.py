"""Each function takes result tables, and returns a figure and the numbers that it shows."""
