"""Java statements as indented lines, with each variable declared in the smallest block that will do."""

import re
from dataclasses import dataclass

INDENT = "    "
_WIDTH = 120
_BREAKS = (" ? ", " : ", " || ", " && ", ", ", " + ", " - ", " * ")  # the loosest first


@dataclass
class Statement:
    text: str
    body: "list[Statement] | None" = None
    sets: str = ""  # the variable that it assigns, whatever it held

    def mentions(self, name: str, deep: bool = True) -> bool:
        if not self.text.startswith("//") and mentions(self.text, name):
            return True
        return deep and any(statement.mentions(name) for statement in self.body or [])


def mentions(code: str, name: str) -> bool:
    return name in code and re.search(rf"(?<![.\w]){name}\b", code) is not None


def leaves(block: list[Statement]) -> bool:
    """Whether its end is never reached, in which case Java forbids anything more."""
    match block[-2:]:
        case [Statement(body=[*one]), Statement("else", [*other])]:
            return leaves(one) and leaves(other)
        case [*_, Statement("while (true)", [*body])]:
            return not _breaks(body)
        case [*_, Statement(text)]:
            return re.match(r"(return|break|continue)\b", text) is not None
    return False


def _breaks(block: list[Statement]) -> bool:
    return any(s.text == "break;" or (s.text.startswith(("if ", "else")) and _breaks(s.body or [])) for s in block)


def _first_assignments(block: list[Statement], name: str) -> list[Statement] | None:
    """Statements that can declare the variable for all of its uses. None if a value must outlive its block."""
    users = [statement for statement in block if statement.mentions(name)]
    if users and users[0].sets == name:
        return users[:1]
    inner = [None if user.mentions(name, deep=False) else _first_assignments(user.body or [], name) for user in users]
    return None if None in inner else [statement for found in inner for statement in found or []]


def declare(block: list[Statement], name: str, java_type: str) -> None:
    assignments = _first_assignments(block, name)
    for assignment in assignments or []:
        assignment.text = f"{java_type} {assignment.text}"
    if assignments is None:
        zero = {"boolean": "false", "long": "0", "float": "0", "double": "0"}.get(java_type, "null")
        place = next(place for place, statement in enumerate(block) if statement.mentions(name))
        while block[place].text == "else" or (place and block[place - 1].text.startswith("//")):
            place -= 1
        block.insert(place, Statement(f"{java_type} {name} = {zero};"))


def lines_of(block: list[Statement]) -> list[str]:
    lines: list[str] = []
    for statement in block:
        if statement.body is None:
            lines.append(statement.text)
            continue
        inner = lines_of(statement.body)
        outermost = [part.text for part in statement.body if part.text != "else"]
        if statement.text != "else":
            lines += [f"{statement.text} {{", *(INDENT + line for line in inner), "}"]
        elif len(outermost) == 1 and outermost[0].startswith("if "):
            lines[-1:] = [f"}} else {inner[0]}", *inner[1:]]
        else:
            lines[-1:] = ["} else {", *(INDENT + line for line in inner), "}"]
    return lines


def fold(line: str, indent: str = "") -> str:
    """Breaks a long line of code where it is least deeply nested."""
    if len(line) <= _WIDTH or '"' in line or line.lstrip().startswith(("/", "*")):
        return line
    indent = indent or " " * (len(line) - len(line.lstrip())) + 2 * INDENT
    places = [
        (sum(map(line[:at].count, "([{")) - sum(map(line[:at].count, ")]}")), order, -(at + (gap == ", ")))
        for order, gap in enumerate(_BREAKS)
        for at in range(len(indent) + 20, _WIDTH)
        if line.startswith(gap, at)
    ]
    if not places:
        return line
    at = -min(places)[2]
    return f"{line[:at]}\n{fold(indent + line[at + 1 :], indent)}"
