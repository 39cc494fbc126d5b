"""Start the cache of audio and features."""

from pathlib import Path


def start(tag: Path) -> None:
    """The tag tells backup tools to skip the folder, and the rules when it was deleted."""
    tag.write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
