#!/usr/bin/env python3
"""Writes the whole API's declarations for LuaJIT (gsys.lua) and C# (Gsys.cs). Run by `make bindings`.

Both keep the C names and types, so the headers and the manual apply to them unchanged.
"""
import re
import sys
from html import escape
from pathlib import Path
from typing import Iterator

import api

ITEMS = list(api.all_items(api.read_headers()))
CONSTANTS = {item.name: item.value for item in ITEMS if isinstance(item, api.Constant)}
NOTICE = "Generated from the headers by `make bindings`. MIT licence."


def value_of(expression: str) -> int | float:
    """Constants are numbers, or sums of products of numbers and other constants."""
    total: int | float = 0
    for term in expression.strip("() ").split(" + "):
        product: int | float = 1
        for factor in term.split(" * "):
            if factor in CONSTANTS:
                product *= value_of(CONSTANTS[factor])
            elif re.fullmatch(r"-?(0x[0-9A-F]+|\d+)u?", factor):
                product *= int(factor.rstrip("u"), 0)
            else:
                product *= float(factor.rstrip("f"))
        total += product
    return total


def is_sqlite(item: api.Item) -> bool:
    return item.name.startswith("gsys_sqlite_")


# ---- Lua ----

LUA_OPENING = f"""\
-- gsys for LuaJIT. {NOTICE}
--
-- gsys.index_create is gsys_index_create, and gsys.OK is GSYS_OK. Types keep their whole names.
-- A Lua function that makes a call which may run a Lua callback must not be compiled: give it to jit.off.
-- Let no Lua error out of a callback, and give an instance with Lua callbacks no jobs.
local ffi = require("ffi")

ffi.cdef [[
"""

LUA_CLOSING = """
local library = ffi.load("gsys")
local sqlite

--- A zeroed descriptor or status with its size set: gsys.sized("gsys_sleep_desc", { range = 50 }).
---@param type_name string
---@param fields table?
---@return ffi.cdata*
function gsys.sized(type_name, fields)
    local struct = ffi.new(type_name, fields or {})
    struct.size = ffi.sizeof(struct)
    return struct
end

--- Loops over a span: for event in gsys.items("gsys_sleep_event", span) do ... end.
---@param type_name string
---@param span ffi.cdata*
---@return fun(): ffi.cdata*?
function gsys.items(type_name, span)
    local pointer, bytes, i = ffi.typeof("const $ *", ffi.typeof(type_name)), ffi.cast("const char *", span.data), -1
    local count, stride = span.count, span.stride
    return function()
        i = i + 1
        if i < count then return ffi.cast(pointer, bytes + i * stride) end
    end
end

--- Raises a Lua error if a call has failed.
---@param result integer
function gsys.check(result)
    if result < 0 then error("gsys: " .. ffi.string(library.gsys_result_text(result)), 2) end
end

return setmetatable(gsys, {
    __index = function(self, name)
        local from = library
        if name:find("^sqlite_") then
            sqlite = sqlite or ffi.load("gsys-sqlite")
            from = sqlite
        end
        self[name] = from["gsys_" .. name]
        return self[name]
    end,
})
"""


def lua() -> Iterator[str]:
    yield LUA_OPENING.rstrip()
    for item in ITEMS:
        if not isinstance(item, (api.Constant, api.Macro)):
            code = api.compact_code(item.text).removeprefix("GSYS_API ").removeprefix("GSYS_PURE ")
            yield re.sub(r"\[(.+?)\]", lambda length: f"[{value_of(length[1])}]", code)
    yield "]]\n\nlocal gsys = {"
    yield from (f"    {name.removeprefix('GSYS_')} = {value_of(value)}," for name, value in CONSTANTS.items())
    yield "}"
    yield LUA_CLOSING.rstrip()


# ---- C# ----

CSHARP_OPENING = f"""\
// gsys for C#. {NOTICE}
//
// Compile with unsafe code allowed, and write `using static Gsys;`. Keep a delegate alive for as long as gsys
// may call it, and let no exception out of it. Under IL2CPP its method is static and has [MonoPInvokeCallback].
using System;
using System.Runtime.InteropServices;

public static unsafe class Gsys {{"""

CSHARP_TYPES = {
    "void": "void", "char": "byte", "float": "float", "double": "double", "uint8_t": "byte", "int8_t": "sbyte",
    "uint16_t": "ushort", "int16_t": "short", "uint32_t": "uint", "int32_t": "int", "uint64_t": "ulong",
    "int64_t": "long",
}
CSHARP_KEYWORDS = {"base", "checked", "default", "event", "fixed", "in", "is", "lock", "object", "operator", "out",
                   "params", "ref", "string"}
ALIASES = {item.name: item.base for item in ITEMS if isinstance(item, api.Alias)}
CALLBACKS = {item.name for item in ITEMS if isinstance(item, api.Callback)}
STRUCTS = {item.name for item in ITEMS if isinstance(item, api.Struct)}


def csharp_type(variable: api.Variable) -> str:
    if variable.signature or variable.base in CALLBACKS:
        return "IntPtr"
    base = ALIASES.get(variable.base, variable.base)
    return CSHARP_TYPES.get(base, base) + "*" * variable.pointers


def csharp_name(variable: api.Variable) -> str:
    return "@" * (variable.name in CSHARP_KEYWORDS) + variable.name


def csharp_signature(name: str, function: api.Function, is_import: bool) -> str:
    def parameter(variable: api.Variable) -> str:
        if is_import and variable.type == "const char *":
            return f"[MarshalAs(UnmanagedType.LPUTF8Str)] string {csharp_name(variable)}"
        if is_import and variable.base in CALLBACKS:
            return f"{variable.base} {csharp_name(variable)}"
        return f"{csharp_type(variable)}{'*' * bool(variable.length)} {csharp_name(variable)}"

    return f"{csharp_type(function.result)} {name}({', '.join(map(parameter, function.parameters))});"


def csharp_delegate(name: str, function: api.Function) -> Iterator[str]:
    yield "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]"
    yield f"public delegate {csharp_signature(name, function, False)}"


def csharp_doc(doc: str) -> Iterator[str]:
    if doc:
        yield f"/// <summary>{escape(' '.join(doc.split()), quote=False)}</summary>"


def csharp_constant(constant: api.Constant) -> str:
    value = value_of(constant.value)
    if isinstance(value, float):
        kind = "float" if constant.value.endswith("f") else "double"
        return f"public const {kind} {constant.name} = {constant.value};"
    # An int constant converts to uint wherever it fits, so it serves for flags and results alike.
    kind = "int" if value < 2 ** 31 else "uint" if value < 2 ** 32 else "ulong"
    return f"public const {kind} {constant.name} = {value};"


def csharp_struct(struct: api.Struct) -> Iterator[str]:
    yield "[StructLayout(LayoutKind.Sequential)]"
    yield f"public struct {struct.name} {{"
    for member in struct.fields:
        yield from ("    " + line for line in csharp_doc(member.doc))
        fixed, length = ("fixed ", f"[{value_of(member.length)}]") if member.length else ("", "")
        yield f"    public {fixed}{csharp_type(member)} {csharp_name(member)}{length};"
    yield "}"
    for member in struct.fields:
        if member.signature:
            yield from csharp_delegate(f"{struct.name}_{member.name}_fn", member.signature)


def csharp_item(item: api.Item) -> Iterator[str]:
    if isinstance(item, (api.Macro, api.Alias)) or (isinstance(item, api.Opaque) and item.name in STRUCTS):
        return
    yield ""
    yield from csharp_doc(item.doc)
    if isinstance(item, api.Constant):
        yield csharp_constant(item)
    elif isinstance(item, api.Opaque):
        yield f"public struct {item.name} {{}}"
    elif isinstance(item, api.Struct):
        yield from csharp_struct(item)
    elif isinstance(item, api.Callback):
        yield from csharp_delegate(item.name, item)
    elif isinstance(item, api.Function):
        library = "gsys-sqlite" if is_sqlite(item) else "gsys"
        yield f'[DllImport("{library}", CallingConvention = CallingConvention.Cdecl)]'
        yield f"public static extern {csharp_signature(item.name, item, True)}"


def csharp() -> Iterator[str]:
    yield CSHARP_OPENING
    yield from (f"    {line}".rstrip() for item in ITEMS for line in csharp_item(item))
    yield "}"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "gsys.lua").write_text("\n".join(lua()) + "\n")
    (folder / "Gsys.cs").write_text("\n".join(csharp()) + "\n")
