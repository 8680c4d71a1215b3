"""Makes the official Python API spend less on its messages, in the Python that we lend to a bot.

For every object of every tick, the API inspects a constructor and respells each key, and it indents what it sends,
which rules out the compiled JSON encoder. Then it wakes another thread to send that. This is over half of a typical
bot's CPU. Here those pure functions remember their answers, nothing is indented, and the bot's own thread sends its
intent, so the bot sees and sends the same values.

This file is copied into that Python and imported as it starts, so it imports little, and nothing of the project.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace

_SEND_SECONDS = 60


def _remember_answers(module: ModuleType) -> None:
    from functools import cache

    names, inspect, json = vars(module), module.inspect, module.json
    for name in "to_snake_case", "to_camel_case", "_sanitize_type_str":
        names[name] = cache(names[name])

    def dumps(message: object, **options: object) -> object:
        return json.dumps(message, **options | {"indent": None})

    names["inspect"] = SimpleNamespace(**vars(inspect) | {"signature": cache(inspect.signature)})
    names["json"] = SimpleNamespace(**vars(json) | {"dumps": dumps})


def _send_at_once(module: ModuleType) -> None:
    """The API hands `socket.send(intent)` to its event loop. Now that call sends, and leaves the loop nothing."""
    from contextlib import suppress

    from websockets.frames import Frame, Opcode

    asyncio, connect = module.asyncio, module.BaseBotInternals._connect

    async def connect_directly(bot: SimpleNamespace) -> None:
        await connect(bot)
        bot.socket.keepalive_task.cancel()  # the loop's ping could land in the middle of a long intent
        line = bot.socket.transport.get_extra_info("socket").dup()
        line.settimeout(_SEND_SECONDS)

        def send(text: str) -> None:
            with suppress(OSError):  # the loop reports a closed connection
                line.sendall(Frame(Opcode.TEXT, text.encode()).serialize(mask=True))

        bot.socket = SimpleNamespace(send=send)

    def hand_over(work: object, loop: object) -> object:
        return work and asyncio.run_coroutine_threadsafe(work, loop)

    module.BaseBotInternals._connect = connect_directly
    vars(module)["asyncio"] = SimpleNamespace(**vars(asyncio) | {"run_coroutine_threadsafe": hand_over})


_CHANGES = {
    "robocode_tank_royale.bot_api.internal.json_util": _remember_answers,
    "robocode_tank_royale.bot_api.internal.base_bot_internals": _send_at_once,
}


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _CHANGES[self.name](module)


class _Finder:
    def __init__(self, our_packages: list[str]) -> None:
        self._ours = tuple(our_packages)

    def find_spec(self, name: str, path: list[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _CHANGES else None
        if not (spec and spec.origin and spec.origin.startswith(self._ours)):
            return None  # another version, which the bot brought, is left as it is
        spec.loader = _Loader(name, spec.origin)
        return spec


def install(our_packages: list[str]) -> None:
    sys.meta_path.insert(0, _Finder(our_packages))  # type: ignore[arg-type]
