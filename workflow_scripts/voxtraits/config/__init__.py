"""The typed config: defaults, validation, and the source of the config reference."""
