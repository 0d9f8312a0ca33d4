"""Writes a program in C, one in Lua and one in C#. Each prints its view of the API's structs and constants,
and the last two look up every function in the libraries."""
import sys
from pathlib import Path

sys.path.insert(0, "scripts")
import api  # noqa: E402

c_lines, lua_lines, csharp_lines = [], [], []
for item in api.all_items(api.read_headers()):
    name = item.name
    if isinstance(item, api.Struct):
        c_lines.append(f'printf("{name} %zu\\n", sizeof({name}));')
        lua_lines.append(f'print("{name} " .. ffi.sizeof("{name}"))')
        csharp_lines.append(f'Console.WriteLine("{name} " + sizeof({name}));')
        for field in (member.name for member in item.fields):
            c_lines.append(f'printf("{name}.{field} %zu\\n", offsetof({name}, {field}));')
            lua_lines.append(f'print("{name}.{field} " .. ffi.offsetof("{name}", "{field}"))')
            csharp_lines.append(f'Console.WriteLine("{name}.{field} " + Marshal.OffsetOf<{name}>("{field}"));')
    elif isinstance(item, api.Constant) and "e" not in item.value and "." not in item.value:
        c_lines.append(f'printf("{name} %lld\\n", (long long){name});')
        lua_lines.append(f'print(("{name} %.0f"):format(gsys.{name.removeprefix("GSYS_")}))')
        csharp_lines.append(f'Console.WriteLine("{name} " + {name});')
    elif type(item) is api.Function:
        c_lines.append(f'puts("{name}");')
        lua_lines.append(f'print(gsys.{name.removeprefix("gsys_")} and "{name}")')
        csharp_lines.append(f'Marshal.Prelink(typeof(Gsys).GetMethod("{name}")); Console.WriteLine("{name}");')

folder = Path(sys.argv[1])
(folder / "layouts.c").write_text("\n".join([
    "#include <gsys/gsys.h>", "#include <gsys/sqlite.h>", "#include <stdio.h>", "int main(void) {", *c_lines, "}\n"]))
(folder / "layouts.lua").write_text("\n".join(['local ffi, gsys = require("ffi"), require("gsys")', *lua_lines]))
(folder / "Layouts.cs").write_text("\n".join([
    "using System; using System.Runtime.InteropServices; using static Gsys;",
    "unsafe class Layouts { static void Main() {", *csharp_lines, "} }"]))
