"""Digests of code, so that a result is never credited to code that did not make it."""

import dis
import functools
import hashlib
import importlib
import importlib.util
import os
import site
import sys
import sysconfig
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent.parent
_NO_PART_IN_RESULTS = ("cli", "packs", "server", "viewer")
_ATOMS = (type(None), bool, int, float, complex, str, bytes, type(...))
# Python keeps these up itself, and they say nothing of what the code does.
_BOOKKEEPING = {"__builtins__", "__cached__", "__dict__", "__doc__", "__file__", "__firstlineno__", "__loader__"} | {
    *("__path__", "__slotnames__", "__spec__", "__warningregistry__", "__weakref__", "_abc_impl")
}


@functools.cache
def code_version() -> str:
    """A digest of battlesim's own source. Both builds of a release have the same."""
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*")):
        if name.endswith((".py", ".lark", ".yaml")) and name.partition("/")[0] not in _NO_PART_IN_RESULTS:
            digest.update(b"%s\0%s\0" % (name.encode(), (_PACKAGE / name).read_bytes().replace(b"\r\n", b"\n")))
    return digest.hexdigest()[:16]


def digest_of(value: object) -> str:
    """A digest of a user's function, with every function, class, module and value that it can reach.

    It reads what is in memory, so it works in a notebook, and comments and layout do not count. An installed library
    counts by its version and the file that holds what is used.
    """
    digest = hashlib.sha256()
    seen: dict[int, tuple[int, object]] = {}  # holding each object keeps its id from being used again
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if type(item) in _ATOMS:
            label = hex(item) if type(item) is int else ascii(item)
        elif id(item) in seen:
            label = f"#{seen[id(item)][0]}"
        else:
            if not isinstance(item, tuple | frozenset):  # whether equal constants are one object is an accident
                seen[id(item)] = len(seen), item
            parts = _parts(item)
            label = f"{type(item).__name__}/{len(parts)}"
            waiting += parts
        digest.update(label.encode() + b"\0")
    return digest.hexdigest()[:32]


def _parts(item: Any) -> list[Any]:
    if type(item) in (list, tuple):
        return list(item)
    if type(item) in (dict, types.MappingProxyType):
        return [part for pair in item.items() for part in pair]
    if isinstance(item, set | frozenset):
        return sorted(item, key=repr)
    if isinstance(item, types.CodeType):
        return [item.co_code, item.co_consts, item.co_names, item.co_varnames, item.co_exceptiontable]
    if isinstance(item, types.ModuleType):
        return _installed(item.__name__) or [_members(item)]
    if isinstance(item, type):
        return [item.__qualname__, *(_installed(item.__module__) or [item.__bases__, _members(item)])]
    if isinstance(item, types.FunctionType):
        cells = [cell.cell_contents for cell in item.__closure__ or () if cell != types.CellType()]
        code = _installed(item.__globals__.get("__name__")) or [item.__code__, *_reached(item, item.__code__)]
        return [item.__qualname__, item.__defaults__, item.__kwdefaults__, cells, *code]
    if isinstance(item, property):
        return [item.fget, item.fset]
    if isinstance(item, functools.cached_property):
        return [item.func]
    if "__wrapped__" in dir(item):  # a static method, or a function behind a cache
        return [item.__wrapped__]
    try:
        reduced = item.__reduce_ex__(4)
    except Exception:  # a lock or an open file has no value to speak of
        return [type(item)]
    if isinstance(reduced, str):
        return [reduced, *_installed(getattr(item, "__module__", None))]
    return [*reduced[:3], *(list(rest or ()) for rest in reduced[3:5])]


def _members(holder: object) -> dict[str, object]:
    return {name: member for name, member in sorted(vars(holder).items()) if name not in _BOOKKEEPING}


def _reached(function: types.FunctionType, code: types.CodeType) -> Iterator[object]:
    """The globals that the code reads, and the modules that it imports as it runs."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for place, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield function.__globals__.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            level, members = steps[place - 2].argval, steps[place - 1].argval
            try:
                name = importlib.util.resolve_name("." * level + step.argval, function.__globals__.get("__package__"))
                __import__(name, fromlist=members or ())
                yield importlib.import_module(name)
            except ImportError:
                yield step.argval
        elif isinstance(step.argval, types.CodeType):
            yield from _reached(function, step.argval)


@functools.cache
def _libraries() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)


def _installed(name: str | None) -> list[Any]:
    """What identifies a module that is not the user's own Python, or else nothing."""
    package = (name or "").partition(".")[0]
    file = getattr(sys.modules.get(name or ""), "__file__", None)
    if package == "battlesim" or (package in sys.stdlib_module_names and not file):
        return [name]
    if not file or (file.endswith(".py") and not os.path.realpath(file).startswith(_libraries())):
        return []
    return [name, str(getattr(sys.modules.get(package), "__version__", "")), _file_digest(file)]


@functools.cache
def _file_digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if os.path.isfile(file) else ""
