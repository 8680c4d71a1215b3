"""Makes the official Python API spend less on its messages, in the Python that we lend to a bot.

For every object of every tick, the API inspects a constructor and respells each key, and it indents what it sends,
which rules out the compiled JSON encoder. That is nearly half of a typical bot's CPU. Here those pure functions
remember their answers and nothing is indented, so the bot sees and sends the same values.

This file is copied into that Python and imported as it starts, so it imports little, and nothing of the project.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace

_MODULE = "robocode_tank_royale.bot_api.internal.json_util"


def quicken(module: ModuleType) -> None:
    from functools import cache

    names, inspect, json = vars(module), module.inspect, module.json
    for name in "to_snake_case", "to_camel_case", "_sanitize_type_str":
        names[name] = cache(names[name])

    def dumps(message: object, **options: object) -> object:
        return json.dumps(message, **options | {"indent": None})

    names["inspect"] = SimpleNamespace(**vars(inspect) | {"signature": cache(inspect.signature)})
    names["json"] = SimpleNamespace(**vars(json) | {"dumps": dumps})


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        quicken(module)


class _Finder:
    def __init__(self, our_packages: list[str]) -> None:
        self._ours = tuple(our_packages)

    def find_spec(self, name: str, path: list[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _MODULE else None
        if not (spec and spec.origin and spec.origin.startswith(self._ours)):
            return None  # another version, which the bot brought, is left as it is
        spec.loader = _Loader(name, spec.origin)
        return spec


def install(our_packages: list[str]) -> None:
    sys.meta_path.insert(0, _Finder(our_packages))  # type: ignore[arg-type]
