import ast
from collections import Counter

from tests.conftest import CHECKOUT


def test_no_two_public_classes_share_a_name():
    files = [
        file
        for package in ("personas", "archive_server", "soak", "console")
        for file in (CHECKOUT / package).rglob("*.py")
    ]
    nodes = [node for file in files for node in ast.parse(file.read_bytes()).body]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef) and not node.name.startswith("_"))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
