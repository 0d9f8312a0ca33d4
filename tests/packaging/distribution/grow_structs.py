"""Adds a field to each public struct that may grow, as a later release might. Run in a copy of the project."""
import sys

sys.path.insert(0, "scripts")
import api  # noqa: E402

for header in api.read_headers():
    path = api.FOLDER / header.name
    text = path.read_text()
    for item in header.items:
        if isinstance(item, api.Struct) and not item.is_fixed:
            fields, _, end = item.text.rpartition("}")
            text = text.replace(item.text, f"{fields}    uint64_t added_later[3];\n}}{end}")
    path.write_text(text)
