#!/usr/bin/env python3
"""Prints a line for each fact about the headers that a program may rely on. `make abi` keeps every line true.

This covers what abidiff cannot see, or is configured to allow: constants, macros, and which structs may grow.
"""
from typing import Iterator

import api


def type_of(variable: api.Variable) -> str:
    if variable.signature:
        return prototype(variable.signature)
    return variable.type + (f"[{variable.length}]" if variable.length else "")


def prototype(function: api.Function) -> str:
    return f"{type_of(function.result)} ({', '.join(map(type_of, function.parameters))})"


def facts(item: api.Item) -> Iterator[str]:
    if isinstance(item, api.Function):
        yield f"{item.name} is {prototype(item)}"
    elif isinstance(item, api.Struct):
        for index, member in enumerate(item.fields):
            # A reserved field may be put to use, under any name.
            if not member.name.startswith("reserved"):
                yield f"{item.name} field {index} is {type_of(member)} {member.name}"
        if item.is_fixed:
            yield f"{item.name} has {len(item.fields)} fields"
    elif isinstance(item, api.Alias):
        yield f"{item.name} is {item.base}"
    elif isinstance(item, api.Constant) and not item.name.startswith("GSYS_VERSION"):
        yield f"{item.name} is {item.value}"
    else:
        yield f"{item.name} exists"


if __name__ == "__main__":
    print("\n".join(dict.fromkeys(fact for item in api.all_items(api.read_headers()) for fact in facts(item))))
