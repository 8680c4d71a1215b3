"""A program's reached members, as the source of one class: the class of the record that its entry takes."""

import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count

import numpy as np

from personas.bot.java.translator.layout import INDENT, Statement, fold, lines_of
from personas.bot.java.translator.members import MARK, Kernel, Member
from personas.bot.java.translator.operations import LIBRARY
from personas.bot.java.translator.program import Program
from personas.bot.java.translator.values import RecordOf, Value, camel_case, literal, stored, type_of
from personas.jit import Record

_JAVA_CLASSES = ("Double", "Float", "Long", "Math", "Record", "String")
_INDICES = "ijklmn"
_BYTE_READERS = {"byte": "bytes.get({})", "boolean": "bytes.get({}) != 0"}


class ClassSource:
    """A new instance equals `record`. Of its fields, the `public` ones are written whole, whatever the entry uses.

    A `readable` class has `read(bytes, at)`, which takes its state from the bytes of any record of that type.
    """

    def __init__(
        self,
        program: Program,
        entry: Kernel,
        record: Record,
        name: str,
        public: Collection[str] = (),
        readable: bool = False,
    ):
        self._program, self._record, self._root = program, record, program.class_of(record.dtype)
        self._readable = readable
        self._reached: set[Member] = set()
        this = Value("this", RecordOf(record.dtype))
        self._reach(self._root.mark + program.call(entry, [this], "").code)
        for field in public:
            self._reach_whole(program.field(this, field))
        self._names = {self._root: name}
        self._name_classes()
        self._name_statics()

    def _reach(self, code: str) -> None:
        for member in (self._program.members[int(number)] for number in MARK.findall(code)):
            if member not in self._reached:
                self._reached.add(member)
                self._reach(member.text)

    def _reach_whole(self, value: Value) -> None:
        self._reach(value.code)
        kind = value.type
        while hasattr(kind, "item"):
            kind = kind.item
        for name in (kind.dtype.names or ()) if isinstance(kind, RecordOf) else ():
            field = self._program.field(Value("", kind), name)
            if field.storage:
                self._reach_whole(field)

    def _of_kind(self, *kinds: str) -> list[Member]:
        return [member for member in self._program.members if member.kind in kinds and member in self._reached]

    def _name_classes(self) -> None:
        modules = [module for name, module in sorted(sys.modules.items()) if name.startswith("personas.")]
        declared = {kind: name for m in modules for name, kind in vars(m).items() if isinstance(kind, np.dtype)}
        for member in self._of_kind("class"):
            words = declared.get(member.origin.dtype) or self._program.record_names.get(member.origin.dtype, "")
            name = words.title().replace("_", "")
            names = (f"{name}{number if number > 1 else ''}" for number in count(1))
            taken = (*self._names.values(), *_JAVA_CLASSES)
            self._names.setdefault(member, next(name for name in names if name not in taken))

    def _name_statics(self) -> None:
        rivals: dict[str, list[Member]] = defaultdict(list)
        for member in self._of_kind("fixed", "constant", "method", "function"):
            rivals[member.name].append(member)
        taken: set[tuple[str, object]] = set()
        for plain, members in rivals.items():
            for member in members:
                is_constant, name = member.kind in ("fixed", "constant"), plain
                if member.kind != "fixed" and (len({other.group for other in members}) > 1 or plain in LIBRARY):
                    module = member.group.rpartition(".")[2]
                    name = (
                        f"{module.upper()}_{plain}" if is_constant else camel_case(f"{module}_{plain[0]}") + plain[1:]
                    )
                while (name, member.parameters) in taken:
                    name += "_"
                taken.add((name, member.parameters))
                self._names[member] = name

    def _fields(self, dtype: np.dtype) -> Iterator[tuple[Member, str]]:
        members = {m.origin[1]: m for m in self._of_kind("field") if m.group == self._program.class_of(dtype).mark}
        return ((members[name], name) for name in dtype.names or () if name in members)

    def _record_body(self, dtype: np.dtype, copied: bool) -> list[Statement]:
        fields, making, copying = [], [], []
        for member, name in self._fields(dtype):
            shape, is_record = dtype[name].shape, dtype[name].base.names is not None
            item = member.text.replace("[]", "")
            made = f"new {item}{''.join(f'[{size}]' for size in shape) or '()'}"
            declared = f"{member.text} {member.mark}"
            fields.append(Statement(f"final {declared} = {made};" if shape or is_record else f"{declared};"))
            at = _element(member, shape)
            copying += _for_each(shape, f"{at}.set(source.{at});" if is_record else f"{at} = source.{at};")
            making += _for_each(shape, f"{at} = new {item}();") if shape and is_record else []
        if dtype == self._record.dtype:
            making += map(Statement, self._starting_values(self._record, ""))
        mark = self._program.class_of(dtype).mark
        body = [*fields, Statement(""), Statement(f"{mark}()", making)] if making else fields
        if copied:
            body += [Statement(""), Statement(f"void set({mark} source)", copying)]
        if self._readable:
            body += [Statement(""), Statement("void read(java.nio.ByteBuffer bytes, int at)", self._reading(dtype))]
        return body

    def _reading(self, dtype: np.dtype) -> list[Statement]:
        assert dtype.fields is not None
        statements = []
        for member, name in self._fields(dtype):
            shape, base = dtype[name].shape, dtype[name].base
            steps = zip(_INDICES, np.empty(shape, base).strides, strict=False)
            place = f"at + {dtype.fields[name][1]}" + "".join(f" + {index} * {step}" for index, step in steps)
            target = _element(member, shape)
            if base.names is None:
                item = member.text.replace("[]", "")
                value = _BYTE_READERS.get(item, f"bytes.get{item.title()}({{}})").format(place)
                statements += _for_each(shape, f"{target} = {value};")
            else:
                statements += _for_each(shape, f"{target}.read(bytes, {place});")
        return statements

    def _starting_values(self, value: Record, path: str) -> Iterator[str]:
        if not value.tobytes().strip(b"\0"):
            return
        if value.shape:
            for index, item in enumerate(value):
                yield from self._starting_values(item, f"{path}[{index}]")
        elif value.dtype.names:
            for member, name in self._fields(value.dtype):
                yield from self._starting_values(value[name], f"{path}.{member.mark}".lstrip("."))
        else:
            yield f"{path} = {stored(literal(value), type_of(value.dtype))};"

    def _copied(self) -> set[np.dtype]:
        copied = [member.origin[0] for member in self._of_kind("copier")]
        for dtype in copied:
            copied += [dtype[name].base for _, name in self._fields(dtype) if dtype[name].base.names]
        return set(copied)

    def text(self) -> str:
        genes = sorted(self._of_kind("fixed"), key=lambda member: member.name)
        sections: dict[str, list[str]] = {"Genes": ["\n".join(member.text for member in genes)]}
        sections["State"] = ["\n".join(lines_of(self._record_body(self._record.dtype, copied=False)))]
        for member in sorted(self._of_kind("method", "function"), key=lambda member: member.line):
            sections.setdefault(member.group, []).append(member.text)
        order = dict.fromkeys(["Genes", "State", *(member.group for member in self._of_kind("method", "function"))])
        sections = {title: sections[title] for title in order}
        sections["Constants"] = ["\n".join(member.text for member in self._of_kind("constant"))]
        copied = self._copied()
        sections["Records"] = [
            "\n".join(
                lines_of([Statement(f"static final class {member.mark}", self._record_body(kind, kind in copied))])
            )
            for member in self._of_kind("class")
            if (kind := member.origin.dtype) != self._record.dtype
        ]
        code = "".join(part for parts in sections.values() for part in parts)
        sections["Arithmetic"] = [text for name, text in LIBRARY.items() if re.search(rf"\b{name}\(", code)]
        body = "\n\n".join(
            "\n\n".join([f"// {f' {title} ':-^72}", *parts]) for title, parts in sections.items() if any(parts)
        )
        lines = textwrap.indent(self._resolve(body), INDENT).splitlines()
        return (
            f"final class {self._names[self._root]} {{\n" + "\n".join(fold(line.rstrip()) for line in lines) + "\n}\n"
        )

    def _resolve(self, code: str) -> str:
        members = self._program.members
        return MARK.sub(lambda mark: self._names.get(member := members[int(mark[1])], member.name), code)


def _element(field: Member, shape: tuple[int, ...]) -> str:
    """The one that the loops of `_for_each` are at."""
    return field.mark + "".join(f"[{index}]" for index in _INDICES[: len(shape)])


def _for_each(shape: tuple[int, ...], text: str) -> list[Statement]:
    block = [Statement(text)]
    for index, size in reversed(list(zip(_INDICES, shape, strict=False))):
        block = [Statement(f"for (int {index} = 0; {index} < {size}; {index}++)", block)]
    return block
