"""A folder of results addressed by what they were made from, safe to share between jobs."""

from collections.abc import Callable
from pathlib import Path
from uuid import uuid4


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, kind: str, name: str) -> Path:
        return self.folder / kind / name[:2] / name

    def put(self, kind: str, name: str, content: bytes) -> None:
        """Write under a temporary name first, so that a killed job leaves nothing half done."""
        path = self.path(kind, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{uuid4().hex}.partial")
        partial.write_bytes(content)
        partial.replace(path)

    def fetch(self, kind: str, name: str, compute: Callable[[], bytes]) -> bytes:
        if not self.path(kind, name).exists():
            self.put(kind, name, compute())
        return self.path(kind, name).read_bytes()
