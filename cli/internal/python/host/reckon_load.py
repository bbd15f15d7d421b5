"""Runs a model's file, and finds the user's other files on which it depends."""

from __future__ import annotations

import ast
import os
import site
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reckon_calls import in_model
from reckon_values import Mistake

MODULE = "reckon_model"  # not __main__, so that the file's own main does not run


class Loader:
    def __init__(self, path: str) -> None:
        self.path = Path(path).absolute()
        self.opened: set[str] = set()
        self.watching = True
        sys.addaudithook(self.audit)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Notes the data files that the model reads."""
        if self.watching and event == "open":
            path, _, flags = arguments
            if isinstance(path, (str, os.PathLike)) and not flags & (os.O_WRONLY | os.O_RDWR):
                self.opened.add(os.path.abspath(path))

    def model(self) -> Any:
        sys.argv = [str(self.path)]
        sys.path.insert(0, str(self.path.parent))
        sys.dont_write_bytecode = True  # a .pyc can outlive an edit within the same second
        module = sys.modules[MODULE] = types.ModuleType(MODULE)
        module.__file__ = str(self.path)
        exec(compile(self.path.read_bytes(), self.path, "exec", dont_inherit=True), module.__dict__)
        if not callable(getattr(module, "Model", None)):
            classes = [name for name, x in vars(module).items() if isinstance(x, type) and hasattr(x, "step")]
            advice = f"; add the line Model = {classes[0]}" if classes else ""
            raise Mistake("it must define a class named Model" + advice)
        try:
            return module.Model()
        except TypeError as error:
            if in_model(error):
                raise
            raise Mistake(f"Model is made with no arguments, so give its parameters defaults: {error}") from None

    def files(self) -> list[str]:
        """Returns the model's file, and then the user's own that it has read or may yet import."""
        self.watching = False
        modules = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
        found = {path for path in [*self.opened, *filter(None, modules)] if is_users(path, self.path.parent)}
        waiting = [path for path in {str(self.path), *found} if path.endswith(".py")]
        while waiting:
            for path in set(self.imports(Path(waiting.pop()))) - found:
                found.add(path)
                waiting.append(path)
        return [str(self.path), *sorted(found - {str(self.path)})]

    def imports(self, path: Path) -> Iterator[str]:
        """Yields the files beside the model that a file imports, also within functions that have not yet run."""
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError):  # Python reports that, if the import ever runs
            return
        for node in ast.walk(tree):
            folder, names = self.path.parent, []
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
                folder = path.parents[node.level - 1] if node.level else folder
            for name in names:
                place = folder
                for part in filter(None, name.split(".")):
                    place /= part
                    yield from (str(file) for file in (place.with_name(part + ".py"), place / "__init__.py") if file.is_file())


def is_users(path: str, folder: Path) -> bool:
    """Reports whether a file is neither Python's, an installed package's nor the system's."""
    file = Path(path)
    if not file.is_file() or {"__pycache__", "site-packages", "dist-packages"} & set(file.parts):
        return False
    if file.is_relative_to(os.path.dirname(os.__file__)):
        return False
    system = [sys.prefix, sys.base_prefix, site.getuserbase(), "/proc", "/sys", "/dev", "/etc", "/usr"]
    return not any(file.is_relative_to(root) and not folder.is_relative_to(root) for root in system)
