"""The public headers as data, for the scripts that check the ABI and write bindings and the reference.

It reads the plain subset of C that the headers keep to, and stops with the file and line of anything else.
"""
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

FOLDER = Path(__file__).resolve().parent.parent / "include" / "gsys"


@dataclass
class Variable:
    """A field or a parameter."""
    name: str
    base: str                          # "uint32_t", "gsys_index": without const, struct or stars
    type: str                          # "const gsys_host *", as written
    pointers: int = 0
    length: str = ""                   # of an array, as written
    signature: "Function | None" = None  # of a field that spells out a function pointer
    doc: str = ""


@dataclass
class Item:
    name: str
    doc: str = ""   # the /// lines above it, or the ///< beside it
    text: str = ""  # as written


@dataclass
class Section(Item):
    """A heading, or without a name a remark between declarations."""


@dataclass
class Constant(Item):
    value: str = ""


@dataclass
class Macro(Item):
    """A macro that takes arguments, or an inline function: sugar for C and C++ alone."""


@dataclass
class Enum(Item):
    constants: list[Constant] = field(default_factory=list)


@dataclass
class Opaque(Item):
    """A struct that is only named here. A later Struct may define it."""


@dataclass
class Alias(Item):
    base: str = ""


@dataclass
class Struct(Item):
    fields: list[Variable] = field(default_factory=list)

    @property
    def is_sized(self) -> bool:
        return (self.fields[0].name, self.fields[0].type) == ("size", "uint32_t")

    @property
    def is_fixed(self) -> bool:
        return "never grows" in " ".join(self.doc.split())


@dataclass
class Function(Item):
    result: Variable = field(default_factory=lambda: Variable("", "void", "void"))
    parameters: list[Variable] = field(default_factory=list)


@dataclass
class Callback(Function):
    """A function type."""


@dataclass
class Header:
    name: str
    doc: str
    items: list[Item]


def compact_code(code: str) -> str:
    return " ".join(re.sub(r"//.*", "", code).split())


def comment_text(lines: str) -> str:
    return re.sub(r"(?m)^ *//+<? ?", "", lines).strip("\n")


def variable(code: str) -> Variable:
    found = re.fullmatch(r"((?:const )?(?:struct )?(\w+)(?:[ *]|const)*?)(\w+)(?:\[(.+)\])?", code.strip())
    if not found:
        raise ValueError(f"cannot read '{code}'")
    return Variable(found[3], found[2], found[1].strip(), found[1].count("*"), found[4] or "")


def signature(head: str, parameters: str) -> tuple[Variable, list[Variable]]:
    return variable(head), [variable(part) for part in parameters.split(",") if part != "void"]


def members(body: str, end: str) -> Iterator[tuple[str, str]]:
    """The code and the comment of each field or enumerator."""
    pattern = rf"\s*((?:///[^<].*\n\s*|///\n\s*)*)([^{end}/]+){end}?((?:\s*///<.*)*)"
    for above, code, beside in re.findall(pattern, body):
        if code.strip():
            yield compact_code(code), comment_text(above).strip() + compact_code(comment_text(beside.strip()))


def fields(body: str) -> Iterator[Variable]:
    for code, doc in members(body, ";"):
        if pointer := re.fullmatch(r"(.+?)\(\*(\w+)\)\((.*)\)", code):
            result, parameters = signature(pointer[1] + pointer[2], pointer[3])
            function = Function(pointer[2], result=result, parameters=parameters)
            yield Variable(pointer[2], "void", code.replace(f"(*{pointer[2]})", "(*)"), 1, "", function, doc)
            continue
        first, *others = code.split(",")
        for part in (first, *(f"{variable(first).type} {name.strip()}" for name in others)):
            member = variable(part)
            member.doc = doc
            yield member


def declaration(text: str) -> Item:
    code = compact_code(text)
    body = text[text.find("{") + 1:text.rfind("}")]
    if found := re.fullmatch(r"#define (\w+) (.+)", code):
        return Constant(found[1], value=found[2])
    if found := re.match(r"#define (\w+)\(", code):
        return Macro(found[1])
    if found := re.match(r"static inline .*?(\w+)\(", code):
        return Macro(found[1])
    if code.startswith("enum {"):
        pairs = ((part.split(" = "), doc) for part, doc in members(body, ","))
        return Enum("", constants=[Constant(name, doc, value=value) for (name, value), doc in pairs])
    if found := re.match(r"(?:typedef )?struct (\w+) {", code):
        return Struct(found[1], fields=list(fields(body)))
    if found := re.fullmatch(r"typedef struct (\w+) \1;", code):
        return Opaque(found[1])
    if found := re.fullmatch(r"typedef (\w+) (\w+);", code):
        return Alias(found[2], base=found[1])
    if found := re.fullmatch(r"(GSYS_API|typedef) (?:GSYS_PURE )?(.+?)\((.*)\);", code):
        result, parameters = signature(found[2], found[3])
        kind = Function if found[1] == "GSYS_API" else Callback
        return kind(result.name, result=result, parameters=parameters)
    raise ValueError(f"cannot read '{code}'")


PIECE = re.compile(
    r"""\n | //\ clang-format.*\n
      | (?P<remark>(?://(?!/).*\n)+)
      | (?P<doc>(?:///.*\n)*)
        (?P<text>\#define(?:.*\\\n)*.*\n
               | (?:enum|typedef\ struct\ \w+|struct\ \w+)\ \{\n(?:.*\n)*?\}.*\n
               | static\ inline\ (?:.*\n)*?\}\n
               | [^;]*;.*\n)""", re.X)


def read_header(path: Path) -> Header:
    text = path.read_text()
    opening, closing = 'extern "C" {\n#endif\n', "#ifdef __cplusplus\n}"
    offset, end = text.index(opening) + len(opening), text.index(closing)
    items: list[Item] = []
    while offset < end:
        piece = PIECE.match(text, offset)
        try:
            if not piece:
                raise ValueError("cannot read this")
            if piece["remark"]:
                title = re.match(r"// ---- (.*) ----\n", piece["remark"])
                rest = piece["remark"][title.end() if title else 0:]
                items.append(Section(title[1] if title else "", comment_text(rest)))
            elif piece["text"]:
                item = declaration(piece["text"])
                item.text = piece["text"].rstrip()
                beside = re.search(r"///< (.*)\Z", item.text)
                item.doc = beside[1] if beside else comment_text(piece["doc"])
                items.append(item)
        except ValueError as error:
            line = text.count("\n", 0, offset) + 1
            raise SystemExit(f"{path}:{line}: {error}")
        offset = piece.end()
    return Header(path.name, comment_text(text[:text.index("#ifndef")]), items)


def read_headers(folder: Path = FOLDER) -> list[Header]:
    """Every C header but gsys.h, each after those that it includes."""
    ordered: dict[str, None] = {}

    def visit(name: str) -> None:
        for other in re.findall(r'^#include "(.+)"', (folder / name).read_text(), re.M):
            visit(other)
        ordered[name] = None

    for name in ("gsys.h", *sorted(path.name for path in folder.glob("*.h"))):
        visit(name)
    return [read_header(folder / name) for name in ordered if name != "gsys.h"]


def all_items(headers: list[Header]) -> Iterator[Item]:
    """The declarations, with each enumerator as a Constant."""
    for header in headers:
        for item in header.items:
            if isinstance(item, Enum):
                yield from item.constants
            elif not isinstance(item, Section):
                yield item
