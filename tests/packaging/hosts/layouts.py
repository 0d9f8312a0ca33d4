"""Writes a program in C, one in Lua and one in C#. Each prints what it believes about the API's structs and
constants, and the last two look up every function in the libraries."""
import sys
from pathlib import Path

sys.path.insert(0, "scripts")
import api  # noqa: E402

c, lua, sharp = [], [], []
for item in api.all_items(api.read_headers()):
    name = item.name
    if isinstance(item, api.Struct):
        c.append(f'printf("{name} %zu\\n", sizeof({name}));')
        lua.append(f'print("{name} " .. ffi.sizeof("{name}"))')
        sharp.append(f'Console.WriteLine("{name} " + sizeof({name}));')
        for field in (member.name for member in item.fields):
            c.append(f'printf("{name}.{field} %zu\\n", offsetof({name}, {field}));')
            lua.append(f'print("{name}.{field} " .. ffi.offsetof("{name}", "{field}"))')
            sharp.append(f'Console.WriteLine("{name}.{field} " + Marshal.OffsetOf<{name}>("{field}"));')
    elif isinstance(item, api.Constant) and "e" not in item.value and "." not in item.value:
        c.append(f'printf("{name} %lld\\n", (long long){name});')
        lua.append(f'print(("{name} %.0f"):format(gsys.{name.removeprefix("GSYS_")}))')
        sharp.append(f'Console.WriteLine("{name} " + {name});')
    elif type(item) is api.Function:
        c.append(f'puts("{name}");')
        lua.append(f'print(gsys.{name.removeprefix("gsys_")} and "{name}")')
        sharp.append(f'Marshal.Prelink(typeof(Gsys).GetMethod("{name}")); Console.WriteLine("{name}");')

folder = Path(sys.argv[1])
(folder / "layouts.c").write_text("\n".join([
    "#include <gsys/gsys.h>", "#include <gsys/sqlite.h>", "#include <stdio.h>", "int main(void) {", *c, "}\n"]))
(folder / "layouts.lua").write_text("\n".join(['local ffi, gsys = require("ffi"), require("gsys")', *lua]))
(folder / "Layouts.cs").write_text("\n".join([
    "using System; using System.Runtime.InteropServices; using static Gsys;",
    "unsafe class Layouts { static void Main() {", *sharp, "} }"]))
