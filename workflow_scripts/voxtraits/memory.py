"""Refuse at once what cannot fit in memory."""

import psutil

from voxtraits.errors import InputError


def require_memory(size_bytes: float, purpose: str, settings: str) -> None:
    total = psutil.virtual_memory().total
    if size_bytes > total:
        raise InputError(
            f"{purpose} needs about {size_bytes / 2**30:.0f} GB of memory, and this machine has "
            f"{total / 2**30:.0f} GB. Lower {settings}."
        )
