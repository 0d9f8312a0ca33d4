#!/usr/bin/env python3
"""Writes C that calls every public function with one argument or field mutated. See trial.h and valid.txt.

It stops at a parameter for which valid.txt has no value, so a new function cannot go untested.
"""
import re
import sys
from dataclasses import replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2] / "scripts"))
import api  # noqa: E402

ITEMS = list(api.all_items(api.read_headers()))
STRUCTS = {item.name: item for item in ITEMS if isinstance(item, api.Struct)}
OPAQUE = {item.name for item in ITEMS if isinstance(item, api.Opaque)} - set(STRUCTS)
ALIASES = {item.name: item.base for item in ITEMS if isinstance(item, api.Alias)}
CALLBACKS = {item.name for item in ITEMS if isinstance(item, api.Callback)}
FUNCTIONS = [item for item in ITEMS if type(item) is api.Function]
NUMBERS = {"uint8_t": "u8", "uint32_t": "u32", "int32_t": "i32", "uint64_t": "u64", "int64_t": "i64",
           "float": "float", "double": "double"}


def read_rules() -> dict[str, list[tuple[re.Pattern[str], str]]]:
    rules: dict[str, list[tuple[re.Pattern[str], str]]] = {}
    section = ""
    for line in re.sub(r"\n +", " ", (HERE / "valid.txt").read_text()).splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            pattern, _, value = line.partition(" ")
            rules.setdefault(section, []).append((re.compile(pattern), value.strip() or "true"))
    return rules


RULES = read_rules()
SAVED = {item.parameters[0].base for item in FUNCTIONS if item.name.endswith("_instance")} - {"gsys_blob"}
wanted: list[str] = []  # the structs that some function reads
noted: list[str] = []  # the structs that some function writes, and that are not plain


def rule(section: str, owner: str, variable: api.Variable | None = None) -> str:
    """The first line of a section that matches a function, or one of its variables by name or by type."""
    subject = owner.removeprefix("gsys_")
    subjects = (f"{subject}.{variable.name}", variable.base) if variable else (subject,)
    return next((value for pattern, value in RULES[section] if any(map(pattern.fullmatch, subjects))), "")


def is_text(variable: api.Variable) -> bool:
    return variable.type == "const char *"


def is_input(variable: api.Variable) -> bool:
    return variable.type.startswith("const") and variable.pointers == 1


def is_copied(owner: str, variable: api.Variable) -> bool:
    """Whether it points to the caller's own memory, so that a trial passes a copy of the right length."""
    is_code = variable.signature or variable.base in CALLBACKS
    is_made = variable.base in OPAQUE and variable.pointers == 1 or rule("direct", owner, variable)
    is_opaque_to_gsys = variable.name.endswith("user") or variable.name == "reserved"
    return bool(variable.pointers) and not (is_code or is_made or is_opaque_to_gsys or is_text(variable))


def shape(owner: str, variable: api.Variable, all_of: list[api.Variable]) -> str:
    """An array's count, stride and item size."""
    names = [other.name for other in all_of if not other.pointers]
    after = [other.name for other in all_of[all_of.index(variable) + 1:]] + [""]
    item = "1" if variable.base == "void" and variable.pointers == 1 else f"sizeof *it->{variable.name}"
    stride = f"it->{after[0]}" if after[0].endswith("stride") else "0"
    if given := rule("shape", owner, variable):
        return given if "," in given else f"{given}, {stride}, {item}"
    if variable.length:
        return f"{variable.length}, 0, {item}"
    if after[0] in names and after[0] in ("capacity", "size", "k"):
        return f"it->{after[0]}, 0, {item}"
    for count in (variable.name.removesuffix("s") + "_count", "count" if variable.name.endswith("s") else ""):
        if count in names:
            return f"it->{count}, {stride}, {item}"
    if item == "1":
        raise SystemExit(f"valid.txt: no shape for {owner}.{variable.name}")
    return f"1, 0, {item}"


def mutate_value(label: str, variable: api.Variable, address: str, role: str) -> str:
    """A statement that may mutate the number, handle or struct at an address."""
    if variable.base in STRUCTS:
        if variable.base not in wanted:
            wanted.append(variable.base)
        return f"mutate_{variable.base}(t, (void *)({address}));"
    if ALIASES.get(variable.base) == "uint64_t":
        stale = rule("stale", label, variable)
        if not stale:
            raise SystemExit(f"valid.txt: no stale {variable.base}")
        return f'mutate_handle(t, "{label}", (void *)({address}), {stale});'
    number = NUMBERS[ALIASES.get(variable.base, variable.base)]
    return f'mutate_{number}(t, "{label}", (void *)({address}){", " + role if number in ("u32", "u64") else ""});'


def mutate_all(owner: str, variables: list[api.Variable]) -> list[str]:
    """Statements that may mutate one of the members of `*it`: numbers first, as arrays must fit them."""
    shapes = {v.name: shape(owner, v, variables) for v in variables if is_copied(owner, v)}
    lines = [f"const shape had_{name} = {{{text}}};" for name, text in shapes.items()]
    is_sized = owner in STRUCTS and STRUCTS[owner].is_sized
    for v in variables[is_sized:]:
        if v.pointers or v.base == "char":
            continue
        is_count = any(re.search(rf"it->{v.name}\b", text) for text in shapes.values())
        role = ("STRIDE" if v.name.endswith("stride") else "COUNT" if is_count else
                v.name.upper() if v.name in ("flags", "reserved") else "NUMBER")
        address = f"it->{v.name} + {v.length} - 1" if v.length else f"&it->{v.name}"
        lines.append(mutate_value(f"{owner}.{v.name}", v, address, role))
    for v in variables:
        label, member = f"{owner}.{v.name}", f"it->{v.name}"
        if v.name in shapes:
            fitted = f"(shape){{{shapes[v.name]}}}"
            lines.append(f"{member} = make_array(t, {member}, {int(is_input(v))}, had_{v.name}, {fitted});")
            last = f"last_item({member}, had_{v.name})"
            if is_input(v) and v.base != "void":
                lines.append(f"if (is_open(t, {member}, had_{v.name})) {mutate_value(label, v, last, 'NUMBER')}")
            elif v.pointers == 1 and v.base in STRUCTS and STRUCTS[v.base].is_sized:
                lines.append(f"if ({member}) {member}->size = sizeof *{member};")
                lines.append(f'if ({member}) mutate_size(t, "{label}", {member}, sizeof *{member}, 12);')
        if is_text(v):
            lines.append(f'mutate_text(t, "{label}", &{member});')
        elif v.pointers and not v.name.endswith("user"):
            lines.append(f'if ({member} && mutates_pointer(t, "{label}")) {member} = NULL;')
    # A callback that is cut off from its user pointer would crash by itself.
    short = "8" if variables and variables[-1].name == "user" else "sizeof *it - 8"
    return lines + [f'mutate_size(t, "{owner}", it, sizeof *it, {short});'] * is_sized


def is_plain(base: str) -> bool:
    """Whether every byte of a type is part of an answer."""
    fields = STRUCTS[base].fields if base in STRUCTS else []
    return not any(v.pointers or rule("unsaved", base, v) or not is_plain(v.base) for v in fields)


def note_items(base: str, items: str, count: str) -> str:
    """A statement that adds an array to the trial's answer, with what its items point to and no address."""
    if is_plain(base):
        return f"note_bytes(t, {items}, (uint64_t)({count}) * {'1' if base == 'void' else f'sizeof({base})'});"
    if base not in noted and base != "gsys_span":
        noted.append(base)
    return f"for (uint64_t i = 0; {items} && i < ({count}); i++) note_{base}(t, {items} + i);"


def note_value(owner: str, variable: api.Variable, value: str) -> str:
    """The same for one field or result. A pointer is followed if valid.txt gives its count."""
    if owner in STRUCTS and rule("unsaved", owner, variable):
        return ""
    if is_text(variable):
        return f"note_text(t, {value});"
    if not variable.pointers:
        return note_items(variable.base, value if variable.length else f"(&{value})", variable.length or "1")
    count = rule("counts", owner, variable)
    if not count:
        raise SystemExit(f"valid.txt: no count for {owner}.{variable.name}")
    return "" if count == "0" else note_items(variable.base, value, count)


def note_outputs(function: api.Function, parameters: list[api.Variable]) -> list[str]:
    """Statements that note a function's outputs; none unless it is a call on an instance that can be saved."""
    name, result = function.name, function.result
    if not parameters or parameters[0].base not in SAVED or rule("inside", name) or rule("unsaved", name):
        return []
    has_value = result.type not in ("void", "gsys_result")
    lines = [note_value(name, replace(result, name="result"), "result")] if has_value else []
    for v in parameters:
        if is_copied(name, v) and not is_input(v) and v.base != "gsys_error":
            lines.append(note_value(name, v, f"(*it->{v.name})") if v.pointers == 2 else
                         note_items(v.base, f"it->{v.name}", f"had_{v.name}.count"))
    return lines


def valid_value(function: api.Function, variable: api.Variable) -> str:
    if is_copied(function.name, variable) and not is_input(variable):
        return "NULL"  # an output, for which an array is made
    if value := rule("direct", function.name, variable) or rule("valid", function.name, variable):
        return value
    raise SystemExit(f"valid.txt: no valid value for {function.name}.{variable.name}")


def block(head: str, lines: list[str]) -> str:
    names = ["scene *s = t->scene;", "town *w = &s->town;"]
    return head + " {\n" + "".join(f"    {line}\n" for line in names + lines) + "}\n"


def parameters_of(function: api.Function) -> list[api.Variable]:
    return [replace(v, pointers=1, type=v.type + " *") if v.length else v for v in function.parameters]


def attempt(function: api.Function) -> str:
    name, result, parameters = function.name, function.result, parameters_of(function)
    members = "".join(f"{v.type} {v.name}; " for v in parameters) or "int none; "
    lines = [f"struct {{ {members}}} arguments, *it = &arguments;"]
    lines += [f"it->{v.name} = {valid_value(function, v)};" for v in parameters]
    lines += mutate_all(name, parameters) + ["begin_call(t);"]
    call = f"{name}({', '.join('it->' + v.name for v in parameters)})"
    if result.type == "void":
        lines += [f"{call};", "end_call(t, GSYS_OK, true);"]
    elif result.type == "gsys_result":
        lines.append(f"end_call(t, {call}, true);")
    else:
        step = "s->step = " if result.type == "gsys_fsm_step" else ""
        lines += [f"{result.type} result = {step}{call};", "end_call(t, GSYS_OK, result != 0);"]
    if notes := note_outputs(function, parameters):
        lines += ["if (t->notes_answer && t->result == GSYS_OK) {", *notes, "}"]
    if name.endswith(("_destroy", "_grid_discard")):
        lines.append(f"if (it->{parameters[0].name}) {valid_value(function, parameters[0])} = NULL;")
    if after := rule("after", name):
        lines.append(f"if (t->result == GSYS_OK) {after};")
    first = block(f"static void first_{name}(trial *t)", [rule("first", name) + ";"])
    return first + block(f"static void try_{name}(trial *t)", lines)


def entry(function: api.Function) -> str:
    name = function.name
    traits = [trait.upper() for trait in ("bare", "linear", "partial", "zero", "tolerant") if rule(trait, name)]
    if rule("changes", name) or any(v.base in OPAQUE and not v.type.startswith("const") for v in function.parameters):
        traits.append("CHANGES")
    if function.result.type == "gsys_result":
        traits.append("GIVES_RESULT")
    if note_outputs(function, parameters_of(function)):
        traits.append("ANSWERS")
    facts = [rule("subsystem", name), " | ".join(traits) or "0", f"first_{name}", f"try_{name}",
             rule("inside", name) or "NULL"]
    return "".join(f'    {{"{name}", {form}, {", ".join(facts)}}},\n' for form in range(int(rule("forms", name) or 1)))


def main() -> None:
    attempts = [attempt(function) for function in FUNCTIONS]
    heads, mutators = [], []
    for name in wanted:  # which grows meanwhile
        heads.append(f"static void mutate_{name}(trial *t, {name} *it)")
        mutators.append(block(heads[-1], mutate_all(name, STRUCTS[name].fields)))
    for name in noted:  # as does this
        heads.append(f"static void note_{name}(trial *t, const {name} *it)")
        mutators.append(block(heads[-1], [note_value(name, v, f"it->{v.name}") for v in STRUCTS[name].fields]))
    print('#include "samples.h"\n', *(head + ";" for head in heads), *mutators, *attempts, sep="\n")
    print(f"const function functions[] = {{\n{''.join(map(entry, FUNCTIONS))}}};")
    print("const uint32_t function_count = COUNT_OF(functions);")


if __name__ == "__main__":
    main()
