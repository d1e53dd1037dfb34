"""import-linter checks who imports whom. This checks what they touch."""

import ast
from pathlib import Path

import spanlore

SOURCE = Path(spanlore.__file__).parent
NAMED_TUPLE = {"_asdict", "_replace", "_make", "_fields"}


def private(name):
    return name.startswith("_") and not name.endswith("_") and name not in NAMED_TUPLE


def test_no_module_reaches_into_what_another_keeps_private():
    reaches = []
    for path in SOURCE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        used = [node for node in nodes if isinstance(node, ast.Attribute) and private(node.attr)]
        own = {
            node.attr
            for node in used
            if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
        }
        own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        names = [
            node.attr for node in used if not ast.unparse(node).startswith(("torch.", f"self.{node.attr}"))
        ]
        names += [node.name for node in nodes if isinstance(node, ast.alias) and private(node.name)]
        reaches += [f"{path.relative_to(SOURCE)}: {name}" for name in names if name not in own]
    assert reaches == []
