"""Checks that no two files define a class, struct, union, enum or alias of one name in one named namespace.

Two such types break the one-definition rule. If no unit sees both, the compiler says nothing, and the linker may use
the inline members of one for the other.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("core", "io", "run", "cli")

# A quote after a digit or a hexadecimal letter separates digits, and starts no character.
NOT_CODE = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | \bR"(\w*)\(.*?\)\1" | "(?:\\.|[^"\\])*" | (?<![\da-fA-F])'(?:\\.|[^'\\])*'
        | ^[ \t]*\#(?:\\\n|[^\n])* | \[\[[\w:, ]*\]\] | \balignas\s*\([^()]*\)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
NAMESPACE = re.compile(r"\bnamespace\s*([\w:]*)\s*\{$")
# Each matches the end of a declaration's head. A specialisation has `<` after its name, and so does not match.
DEFINITIONS = [
    re.compile(r"\b(?:class|struct|union|enum)\s+(\w+(?:::\w+)*)(?:\s+final)?\s*(?::[^:][^{]*)?\{$"),
    re.compile(r"\busing\s+(\w+)\s*="),
    re.compile(r"\btypedef\b[^(]*\(\s*\*\s*(\w+)"),
    re.compile(r"\btypedef\b[^(]*\b(\w+)\s*(?:\[\w*\]\s*)*;$"),
]


def defined_types(source: str) -> Iterator[tuple[str, int]]:
    """The full name and the line of each type that is defined directly in a named or the global namespace."""
    code = NOT_CODE.sub(lambda match: " " + "\n" * match[0].count("\n"), source)
    scopes: list[str] = []  # a namespace's name, or "" for braces whose contents are private
    for head in re.finditer(r"[^{};]*[{};]", code):
        for pattern in DEFINITIONS if all(scopes) else []:
            if found := pattern.search(head[0]):
                yield "::".join([*scopes, found[1]]), code.count("\n", 0, head.start() + found.start(1)) + 1
                break
        if head[0].endswith("{"):
            namespace = NAMESPACE.search(head[0])
            scopes.append(namespace[1] if namespace else "")
        elif head[0].endswith("}") and scopes:
            scopes.pop()


def clashes(root: Path) -> Iterator[str]:
    # Twice in one file is either the compiler's to refuse, or two branches of an #if.
    lines: dict[str, dict[str, int]] = defaultdict(dict)
    for file in sorted(file for layer in LAYERS for file in (root / layer).rglob("*")):
        if file.suffix in (".h", ".cpp"):
            for name, line in defined_types(file.read_text()):
                lines[name][file.relative_to(root).as_posix()] = line
    for name, places in lines.items():
        if len(places) > 1:
            yield f"{name} is defined in " + " and ".join(f"{file}:{line}" for file, line in places.items())


if __name__ == "__main__":
    repository = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(clashes(repository)) or 0)
