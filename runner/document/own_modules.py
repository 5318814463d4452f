"""The user's own Python modules that a block's code imports, read once and then run from that text.

Python's own import would take the first `constants.py` on its path, keep it for good, and trust bytecode that is
older than an edit made within the same second.
"""

import ast
import builtins
import linecache
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, resolve_name, spec_from_file_location
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary


class Source(NamedTuple):
    file: Path
    text: str
    restore: Callable[[ModuleType], None] | None = None
    """For a worker: gives the module the values that it has where the study was started."""


_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_active: ContextVar["OwnModules | None"] = ContextVar("own_modules", default=None)
_lock = threading.RLock()
_texts_seen: WeakKeyDictionary[ModuleType, str] = WeakKeyDictionary()
"""For each module that the user's script imported, its text when a diagram first used it."""


def _is_installed(path: str) -> bool:
    return path.startswith(_STANDARD_LIBRARY) or "site-packages" in path or "dist-packages" in path


def _is_users(name: str, file: Any) -> bool:
    is_source = isinstance(file, str) and file.endswith(".py")
    return is_source and name.partition(".")[0] != "seablocks" and not _is_installed(file)


def is_users(module: Any) -> bool:
    """Whether a module is the user's own source, and not Python's, an installed package's or ours."""
    names = vars(module) if isinstance(module, ModuleType) else {}
    return _is_users(names.get("__name__", ""), names.get("__file__"))


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Some code, and that of the functions and classes inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _imported_names(name: str, source: Source) -> Iterator[str]:
    """All that a module's import statements may import, those inside functions too."""
    package = name if source.file.stem == "__init__" else name.rpartition(".")[0]
    with suppress(SyntaxError, ValueError):  # running it will report these
        for node in ast.walk(ast.parse(source.text)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                with suppress(ImportError):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{module}.{alias.name}" for alias in node.names)


def _runs(module: ModuleType, source: Source) -> bool:
    """Whether a module that is already imported came from this file, and its functions from this text."""
    file = vars(module).get("__file__")
    if not file or Path(file).resolve() != source.file or _texts_seen.setdefault(module, source.text) != source.text:
        return False
    values = [*vars(module).values()]
    values += [each for kind in values if isinstance(kind, type) for each in vars(kind).values()]
    running = {each.__code__ for each in values if type(each) is FunctionType and each.__code__.co_filename == file}
    try:
        return running <= set(codes_in(compile(source.text, file, "exec", dont_inherit=True)))
    except SyntaxError:
        return False


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: Source, owner: "OwnModules") -> None:
        super().__init__(name, str(source.file))
        self._source, self._owner = source, owner

    def exec_module(self, module: ModuleType) -> None:
        self._owner.run(module, self._source)


class _Finder:
    """Finds nothing, except inside `OwnModules.importing`."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, _target: Any = None) -> ModuleSpec | None:
        owner = _active.get()
        return owner.find_spec(name, path) if owner else None


class OwnModules:
    """What one block file imports. Modules beside it come before the user's others, but after installed ones.

    A module that the user's script has imported is shared with it, unless the file has been edited since.
    """

    def __init__(self, folder: Path | None, sources: Mapping[str, Source] | None = None) -> None:
        self.folder = folder
        self.sources = dict(sources or {})
        self.modules: dict[str, ModuleType] = {}
        """Those that have run, by name."""
        self._is_shared: dict[str, bool] = {}
        self._hidden: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}

    def run(self, module: ModuleType, source: Source) -> None:
        """Run a module's text. Its imports, now or later, come from here."""
        vars(module)["__builtins__"] = self._builtins
        # Messages must quote the lines that run.
        linecache.cache[str(source.file)] = len(source.text), None, source.text.splitlines(True), str(source.file)
        with self.importing():
            exec(compile(source.text, source.file, "exec", dont_inherit=True), vars(module))
            if source.restore:
                source.restore(module)
            self.read(_imported_names(module.__name__, source))
            for package in self._packages():
                self._choose(package)

    def _packages(self) -> set[str]:
        return {name.partition(".")[0] for name in self.sources}

    def read(self, names: Iterable[str]) -> None:
        """Take the text of some modules, and of all that they import, without running any."""
        for name in names:
            parts, path = name.split("."), None
            for count in range(1, len(parts) + 1):
                each = ".".join(parts[:count])
                is_new, spec = each not in self.sources, self._locate(each, path)
                if is_new and each in self.sources:
                    self.read(_imported_names(each, self.sources[each]))
                if spec is None or (path := spec.submodule_search_locations) is None:
                    break

    def share(self, names: Iterable[str]) -> None:
        """Take the text of modules that the user's script has imported, and of all that they import."""
        self.read(names)
        self.modules |= {name: sys.modules[name] for name in self.sources if name in sys.modules}

    def _locate(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Where one of the user's modules or packages is, or None for any other. Its text is read the first time."""
        if name not in self.sources:
            imported = sys.modules.get(name)
            if name.partition(".")[0] in {"seablocks", "__main__", *sys.builtin_module_names}:
                return None
            if getattr(imported, "__file__", None) and not is_users(imported):
                return None
            spec = _search(name, sys.path if path is None else path)
            if spec and spec.origin and not _is_users(name, spec.origin):
                return None
            beside = _search(name, [str(self.folder)]) if self.folder and path is None else None
            if beside and (beside.origin or not (spec and spec.origin)):
                spec = beside
            elif spec is None and is_users(imported) and not isinstance(getattr(imported, "__loader__", 0), _Loader):
                spec = getattr(imported, "__spec__", None)  # from a folder that is no longer on the path
            if spec is None or not _is_users(name, spec.origin):
                return spec
            file = Path(str(spec.origin)).resolve()
            self.sources[name] = Source(file, decode_source(file.read_bytes()))
        source = self.sources[name]
        # A worker may have the user's package in another place, with its data and its compiled parts.
        here = None if os.path.exists(source.file) else _search(name, sys.path if path is None else path)
        return spec_from_file_location(name, (here and here.origin) or source.file, loader=_Loader(name, source, self))

    def find_spec(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        if path and all(map(_is_installed, path)) and name not in self.sources:
            return None
        spec = self._locate(name, path)
        if spec is None and any(each.startswith(name + ".") for each in self.sources):
            spec = ModuleSpec(name, None, is_package=True)  # a folder with no __init__.py, which a worker lacks
        return spec

    @contextmanager
    def importing(self) -> Iterator[None]:
        """While this lasts, `sys.modules` holds our modules in place of any others of the same names."""
        if _active.get() is self:
            yield
            return
        with _lock:
            if _Finder not in sys.meta_path:
                sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
            token = _active.set(self)
            earlier = {name.partition(".")[0] for name, module in sys.modules.copy().items() if _is_private(module)}
            self._hide(_family(*earlier, *(name for name in self._packages() if self._is_shared.get(name) is False)))
            self._hide(self.modules)
            sys.modules.update(self.modules)
            try:
                for package in self._packages():
                    self._choose(package)
                yield
            finally:
                _active.reset(token)
                self._put_away()

    def _hide(self, names: Iterable[str]) -> None:
        for name in names:
            if name in sys.modules:
                self._hidden.setdefault(name, sys.modules.pop(name))

    def _choose(self, package: str) -> None:
        """Hide a top-level module that is already imported, if it is not the one that this import means."""
        if package in self._is_shared or package in self.modules:
            return
        self._is_shared[package] = False
        if package not in sys.modules or _is_private(sys.modules[package]):
            return
        self.read([package, *_family(package)])
        imported = {name: self._hidden.get(name) or sys.modules.get(name) for name in self.needed(_family(package))}
        self._is_shared[package] = all(_runs(each, self.sources[name]) for name, each in imported.items() if each)
        if not self._is_shared[package]:
            self._hide(_family(package))

    def needed(self, names: Iterable[str]) -> dict[str, Source]:
        """Those of the sources that importing some modules may run."""
        found, waiting = {}, list(names)
        while waiting:
            name = waiting.pop()
            waiting += [name.rpartition(".")[0]] * ("." in name)
            if name in self.sources and name not in found:
                found[name] = self.sources[name]
                waiting += _imported_names(name, found[name])
        return found

    def _put_away(self) -> None:
        """Take our modules out of `sys.modules` where the script would mean another file by the same name."""
        for package in self._packages():
            family = {name: sys.modules[name] for name in _family(package)}
            self.modules |= family
            usual, ours = _search(package, sys.path), self.sources.get(package)
            means_another = usual and usual.origin and not (ours and Path(usual.origin).resolve() == ours.file)
            hidden = {name: each for name, each in self._hidden.items() if name.partition(".")[0] == package}
            displaces = not any(map(_is_private, hidden.values())) and not hidden.items() <= family.items()
            if not self._is_shared.get(package) and (means_another or displaces):
                for name in family:
                    del sys.modules[name]
            elif family:
                self._hidden = {name: each for name, each in self._hidden.items() if name not in hidden}
        sys.modules.update(self._hidden)
        self._hidden.clear()

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        package = (globals["__name__"] if level else name).partition(".")[0]
        if _active.get() is not self:  # an import inside a function, which may run at every sample
            if name in self.modules and not level and all(hasattr(self.modules[name], each) for each in fromlist or ()):
                return self.modules[name if fromlist else package]
            if package not in self._packages():
                return builtins.__import__(name, globals, locals, fromlist, level)
        with self.importing():
            if self._locate(package, None):
                self._choose(package)
            return builtins.__import__(name, globals, locals, fromlist, level)


def _search(name: str, folders: Iterable[str]) -> ModuleSpec | None:
    """Python's own search, but for a folder with no __init__.py it needs no parent to be imported."""
    folders = [each for each in folders if isinstance(each, str)]
    for finder in filter(None, map(sys.path_importer_cache.get, folders)):
        if not _is_installed(os.path.join(getattr(finder, "path", ""), "")):  # a file may be only a moment old
            getattr(finder, "invalidate_caches", lambda: None)()
    spec = PathFinder.find_spec(name.rpartition(".")[2], folders)
    if spec and spec.origin is None:
        found, spec = spec, ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = list(found.submodule_search_locations or ())
    return spec if spec is None or spec.origin is None else spec_from_file_location(name, spec.origin)


def _family(*packages: str) -> list[str]:
    """The modules of some top-level packages that have been imported."""
    return [name for name in sys.modules.copy() if name.partition(".")[0] in packages]


def _is_private(module: Any) -> bool:
    """Whether a block file imported it, and not the user's script."""
    return isinstance(module, ModuleType) and isinstance(vars(module).get("__loader__"), _Loader)
