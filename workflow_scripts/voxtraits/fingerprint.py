"""Hashes of settings and of code, which decide what is stale."""

import ast
import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent

# These hold settings, which are hashed by value, or nothing that shapes a result.
_IGNORED = ("config", "errors", "registry", "fingerprint", "parallel")


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:32]


def code_digest(*entries: str) -> str:
    """Hash the syntax trees of modules and of all that they import from this package.

    Comments, docstrings and layout do not count. An entry is ``module`` or ``module:name``.
    """
    pending = [entry.partition(":")[0] for entry in entries]
    trees: dict[str, str] = {}
    while pending:
        module = pending.pop().removeprefix("voxtraits.")
        if module not in trees and module.partition(".")[0] not in _IGNORED:
            trees[module], imported = _parse(module)
            pending += imported
    return digest(trees)


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    tree = ast.parse((PACKAGE / f"{module.replace('.', '/')}.py").read_bytes())
    imported = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("voxtraits."):
            imported.append(str(node.module))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return digest(ast.unparse(tree)), imported
