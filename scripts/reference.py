#!/usr/bin/env python3
"""Writes the API reference: a page for each public header, and an index. Run by `make docs`."""
import re
import sys
from html import escape
from pathlib import Path
from typing import Iterator

import api

STYLE = """
:root { color-scheme: light dark; --soft: #8881; --line: #8884; }
body { font: 16px/1.5 system-ui, sans-serif; margin: 0; display: flex; }
nav { position: sticky; top: 0; height: 100vh; overflow: auto; box-sizing: border-box; padding: 1.5rem;
      min-width: 14rem; border-right: 1px solid var(--line); }
nav a { display: block; } nav a.section { padding-left: 1rem; font-size: .9rem; }
main { padding: 0 2rem 4rem; max-width: 58rem; min-width: 0; }
a { color: light-dark(#0b5cad, #7ab8f5); text-decoration: none; } a:hover { text-decoration: underline; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid var(--line); }
pre { font-size: .85rem; background: var(--soft); padding: .6rem .8rem; margin: .4rem 0; overflow: auto; }
pre i { opacity: .7; font-style: normal; }
article { margin: 1.4rem 0; } article p { margin: .4rem 0 .4rem .8rem; }
:target { outline: 2px solid #e8a33d; }
ul { columns: 20rem; font: .85rem/1.6 monospace; list-style: none; padding: 0; }
"""


def names_in(item: api.Item) -> list[str]:
    if isinstance(item, api.Enum):
        return [constant.name for constant in item.constants]
    return [] if isinstance(item, api.Section) else [item.name]


def anchor(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower())


class Reference:
    def __init__(self, headers: list[api.Header]) -> None:
        self.headers = headers
        self.pages = {name: header.name for header in headers for item in header.items for name in names_in(item)}

    def linked(self, text: str) -> str:
        def link(name: re.Match[str]) -> str:
            page = self.pages.get(name[0])
            return f'<a href="{page}tml#{name[0]}">{name[0]}</a>' if page else name[0]
        return re.sub(r"\b(gsys|GSYS)_\w+", link, escape(text, quote=False))

    def prose(self, text: str) -> Iterator[str]:
        for paragraph in filter(None, re.split(r"\n\n(?! {4})|(?<=\S\n)\n", text)):
            if "\n  " in "\n" + paragraph:
                yield f"<pre>{self.linked(paragraph)}</pre>"
            else:
                yield "<p>" + re.sub(r"`([^`]+)`", r"<code>\1</code>", self.linked(paragraph)) + "</p>"

    def entries(self, header: api.Header) -> Iterator[str]:
        yield f"<h1>{header.name}</h1>"
        yield from self.prose(header.doc)
        for item in header.items:
            if isinstance(item, api.Section):
                yield f'<h2 id="{anchor(item.name)}">{escape(item.name)}</h2>' if item.name else ""
                yield from self.prose(item.doc)
                continue
            code = re.sub(r"(///<?.*)", r"<i>\1</i>", self.linked(without_api_macro(item.text)))
            yield "<article>" + "".join(f'<span id="{name}"></span>' for name in names_in(item))
            yield f"<pre>{code}</pre>"
            if item.doc not in item.text:
                yield from self.prose(item.doc)
            yield "</article>"

    def index(self) -> Iterator[str]:
        yield "<h1>gsys API reference</h1>"
        for header in self.headers:
            yield f'<h2><a href="{header.name}tml">{header.name}</a></h2>'
            yield from self.prose(header.doc.split("\n\n")[0])
            functions = (item.name for item in header.items if type(item) is api.Function)
            yield "<ul>" + "".join(f"<li>{self.linked(name)}" for name in functions) + "</ul>"

    def menu(self, current: str) -> Iterator[str]:
        yield '<a href="api.html"><b>gsys</b></a>'
        for header in self.headers:
            yield f'<a href="{header.name}tml">{header.name}</a>'
            for item in header.items if header.name == current else []:
                if isinstance(item, api.Section) and item.name:
                    yield f'<a class="section" href="#{anchor(item.name)}">{escape(item.name)}</a>'

    def write_page(self, path: Path, title: str, body: Iterator[str]) -> None:
        lines = ['<!doctype html><html lang="en"><meta charset="utf-8">', f"<title>{title}</title>",
                 f"<style>{STYLE}</style>", "<nav>", *self.menu(title), "</nav><main>", *body, "</main></html>"]
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.write_page(folder / "api.html", "gsys API reference", self.index())
        for header in self.headers:
            self.write_page(folder / f"{header.name}tml", header.name, self.entries(header))


def without_api_macro(code: str) -> str:
    """A prototype without its GSYS_API, and with its later lines still aligned."""
    macro = "GSYS_API "
    return code[len(macro):].replace("\n" + " " * len(macro), "\n") if code.startswith(macro) else code


if __name__ == "__main__":
    Reference(api.read_headers()).write(Path(sys.argv[1]))
