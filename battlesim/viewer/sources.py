"""The viewer's web files, joined so that one page can hold them."""

import functools
import re
from pathlib import Path

_HERE = Path(__file__).resolve().parent
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\./|\.\./\.\./client/src/)(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:function|class|const) (\w+))", re.MULTILINE)


def _folder(name: str) -> Path:
    """A wheel holds the files inside this package. A checkout keeps them under tools/."""
    shipped = _HERE / name
    return (
        shipped
        if shipped.is_dir()
        else _HERE.parents[1] / "tools" / {"web": "viewer/web", "client": "client/src"}[name]
    )


def web_file(name: str) -> str:
    return (_folder("web") / name).read_text(encoding="utf-8")


@functools.cache
def stylesheet() -> str:
    return "".join(web_file(f"{name}.css") for name in ("page", "arena", "panels"))


@functools.cache
def script(entry: str) -> str:
    """The module `entry` and all that it imports as one script, each in a scope of its own.

    A page opened from a file may not load modules beside it, and the viewer has no build step. The sources keep to
    named imports and exported declarations, with no cycle.
    """
    linked: dict[str, str] = {}

    def link(folder: str, module: str) -> str:
        name = f"{folder}${module}"
        if name not in linked:
            source = (_folder(folder) / f"{module}.js").read_text(encoding="utf-8")
            exported = ", ".join(match[2] for match in _EXPORT.finditer(source))
            body = _IMPORT.sub(lambda m: f"const {m[1]} = {link(folder if m[2] == './' else 'client', m[3])};", source)
            body = _EXPORT.sub(r"\1", body)
            linked[name] = f"const {name} = (() => {{\n{body}return {{ {exported} }};\n}})();\n"
        return name

    link("web", entry)
    return "".join(linked.values())
