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
input_structs: list[str] = []  # the structs that some function reads
output_structs: list[str] = []  # the structs that some function writes, and that are not plain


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
    is_direct = variable.base in OPAQUE and variable.pointers == 1 or rule("direct", owner, variable)
    is_opaque_to_gsys = variable.name.endswith("user") or variable.name == "reserved"
    return bool(variable.pointers) and not (is_code or is_direct or is_opaque_to_gsys or is_text(variable))


def shape(owner: str, variable: api.Variable, siblings: list[api.Variable]) -> str:
    """An array's count, stride and item size."""
    names = [other.name for other in siblings if not other.pointers]
    after = [other.name for other in siblings[siblings.index(variable) + 1:]] + [""]
    item = "1" if variable.base == "void" and variable.pointers == 1 else f"sizeof *fields->{variable.name}"
    stride = f"fields->{after[0]}" if after[0].endswith("stride") else "0"
    if given := rule("shape", owner, variable):
        return given if "," in given else f"{given}, {stride}, {item}"
    if variable.length:
        return f"{variable.length}, 0, {item}"
    if after[0] in names and after[0] in ("capacity", "size", "k"):
        return f"fields->{after[0]}, 0, {item}"
    for count in (variable.name.removesuffix("s") + "_count", "count" if variable.name.endswith("s") else ""):
        if count in names:
            return f"fields->{count}, {stride}, {item}"
    if item == "1":
        raise SystemExit(f"valid.txt: no shape for {owner}.{variable.name}")
    return f"1, 0, {item}"


def mutate_value(label: str, variable: api.Variable, address: str, role: str) -> str:
    """A statement that may mutate the number, handle or struct at an address."""
    if variable.base in STRUCTS:
        if variable.base not in input_structs:
            input_structs.append(variable.base)
        return f"mutate_{variable.base}(trial, (void *)({address}));"
    if ALIASES.get(variable.base) == "uint64_t":
        stale = rule("stale", label, variable)
        if not stale:
            raise SystemExit(f"valid.txt: no stale {variable.base}")
        return f'mutate_handle(trial, "{label}", (void *)({address}), {stale});'
    number = NUMBERS[ALIASES.get(variable.base, variable.base)]
    return f'mutate_{number}(trial, "{label}", (void *)({address}){", " + role if number in ("u32", "u64") else ""});'


def role_of(variable: api.Variable, is_count: bool) -> str:
    """The `enum role` of a number, which chooses its mutations."""
    if variable.name.endswith("stride"):
        return "STRIDE"
    if is_count:
        return "COUNT"
    return variable.name.upper() if variable.name in ("flags", "reserved") else "NUMBER"


def mutate_all(owner: str, variables: list[api.Variable]) -> list[str]:
    """Statements that may mutate one of the members of `*fields`: numbers first, as arrays must fit them."""
    shapes = {variable.name: shape(owner, variable, variables) for variable in variables if is_copied(owner, variable)}
    lines = [f"const shape original_{name} = {{{text}}};" for name, text in shapes.items()]
    is_sized = owner in STRUCTS and STRUCTS[owner].is_sized
    for variable in variables[is_sized:]:
        if variable.pointers or variable.base == "char":
            continue
        is_count = any(re.search(rf"fields->{variable.name}\b", text) for text in shapes.values())
        role = role_of(variable, is_count)
        address = f"fields->{variable.name} + {variable.length} - 1" if variable.length else f"&fields->{variable.name}"
        lines.append(mutate_value(f"{owner}.{variable.name}", variable, address, role))
    for variable in variables:
        label, member = f"{owner}.{variable.name}", f"fields->{variable.name}"
        if variable.name in shapes:
            fitted = f"(shape){{{shapes[variable.name]}}}"
            original = f"original_{variable.name}"
            lines.append(f"{member} = make_array(trial, {member}, {int(is_input(variable))}, {original}, {fitted});")
            last = f"last_item({member}, {original})"
            if is_input(variable) and variable.base != "void":
                mutation = mutate_value(label, variable, last, "NUMBER")
                lines.append(f"if (can_mutate_items(trial, {member}, {original})) {mutation}")
            elif variable.pointers == 1 and variable.base in STRUCTS and STRUCTS[variable.base].is_sized:
                lines.append(f"if ({member}) {member}->size = sizeof *{member};")
                lines.append(f'if ({member}) mutate_size(trial, "{label}", {member}, sizeof *{member}, 12);')
        if is_text(variable):
            lines.append(f'mutate_text(trial, "{label}", &{member});')
        elif variable.pointers and not variable.name.endswith("user"):
            lines.append(f'if ({member} && mutates_pointer(trial, "{label}")) {member} = NULL;')
    # A callback that is cut off from its user pointer would crash by itself.
    short = "8" if variables and variables[-1].name == "user" else "sizeof *fields - 8"
    return lines + [f'mutate_size(trial, "{owner}", fields, sizeof *fields, {short});'] * is_sized


def is_plain(base: str) -> bool:
    """Whether every byte of a type is part of an answer."""
    fields = STRUCTS[base].fields if base in STRUCTS else []
    return not any(field.pointers or rule("unsaved", base, field) or not is_plain(field.base) for field in fields)


def digest_items(base: str, items: str, count: str) -> str:
    """A statement that adds an array to the trial's answer, with what its items point to and no address."""
    if is_plain(base):
        return f"digest_bytes(trial, {items}, (uint64_t)({count}) * {'1' if base == 'void' else f'sizeof({base})'});"
    if base not in output_structs and base != "gsys_span":
        output_structs.append(base)
    return f"for (uint64_t i = 0; {items} && i < ({count}); i++) digest_{base}(trial, {items} + i);"


def digest_value(owner: str, variable: api.Variable, value: str) -> str:
    """The same for one field or result. A pointer is followed if valid.txt gives its count."""
    if owner in STRUCTS and rule("unsaved", owner, variable):
        return ""
    if is_text(variable):
        return f"digest_text(trial, {value});"
    if not variable.pointers:
        return digest_items(variable.base, value if variable.length else f"(&{value})", variable.length or "1")
    count = rule("counts", owner, variable)
    if not count:
        raise SystemExit(f"valid.txt: no count for {owner}.{variable.name}")
    return "" if count == "0" else digest_items(variable.base, value, count)


def digest_outputs(function: api.Function, parameters: list[api.Variable]) -> list[str]:
    """Statements that digest a function's outputs; none unless it is a call on an instance that can be saved."""
    name, result = function.name, function.result
    if not parameters or parameters[0].base not in SAVED or rule("inside", name) or rule("unsaved", name):
        return []
    has_value = result.type not in ("void", "gsys_result")
    lines = [digest_value(name, replace(result, name="result"), "result")] if has_value else []
    for variable in parameters:
        if is_copied(name, variable) and not is_input(variable) and variable.base != "gsys_error":
            lines.append(digest_value(name, variable, f"(*fields->{variable.name})") if variable.pointers == 2 else
                         digest_items(variable.base, f"fields->{variable.name}", f"original_{variable.name}.count"))
    return lines


def valid_value(function: api.Function, variable: api.Variable) -> str:
    if is_copied(function.name, variable) and not is_input(variable):
        return "NULL"  # an output, for which an array is made
    if value := rule("direct", function.name, variable) or rule("valid", function.name, variable):
        return value
    raise SystemExit(f"valid.txt: no valid value for {function.name}.{variable.name}")


def block(head: str, lines: list[str]) -> str:
    names = ["test_scene *scene = trial->scene;", "test_town *town = &scene->town;"]
    return head + " {\n" + "".join(f"    {line}\n" for line in names + lines) + "}\n"


def parameters_of(function: api.Function) -> list[api.Variable]:
    return [replace(variable, pointers=1, type=variable.type + " *") if variable.length else variable
            for variable in function.parameters]


def attempt(function: api.Function) -> str:
    name, result, parameters = function.name, function.result, parameters_of(function)
    members = "".join(f"{variable.type} {variable.name}; " for variable in parameters) or "int none; "
    lines = [f"struct {{ {members}}} arguments, *fields = &arguments;"]
    lines += [f"fields->{variable.name} = {valid_value(function, variable)};" for variable in parameters]
    lines += mutate_all(name, parameters) + ["begin_call(trial);"]
    call = f"{name}({', '.join('fields->' + variable.name for variable in parameters)})"
    if result.type == "void":
        lines += [f"{call};", "end_call(trial, GSYS_OK, true);"]
    elif result.type == "gsys_result":
        lines.append(f"end_call(trial, {call}, true);")
    else:
        step = "scene->step = " if result.type == "gsys_fsm_step" else ""
        lines += [f"{result.type} result = {step}{call};", "end_call(trial, GSYS_OK, result != 0);"]
    if digests := digest_outputs(function, parameters):
        lines += ["if (trial->digests_answer && trial->result == GSYS_OK) {", *digests, "}"]
    if name.endswith(("_destroy", "_grid_discard")):
        lines.append(f"if (fields->{parameters[0].name}) {valid_value(function, parameters[0])} = NULL;")
    if after := rule("after", name):
        lines.append(f"if (trial->result == GSYS_OK) {after};")
    prepare = block(f"static void prepare_{name}(call_trial *trial)", [rule("prepare", name) + ";"])
    return prepare + block(f"static void try_{name}(call_trial *trial)", lines)


def entry(function: api.Function) -> str:
    name = function.name
    traits = [trait.upper() for trait in ("bare", "linear", "partial", "zero", "tolerant") if rule(trait, name)]
    takes_mutable_instance = any(variable.base in OPAQUE and not variable.type.startswith("const")
                                 for variable in function.parameters)
    if rule("changes", name) or takes_mutable_instance:
        traits.append("CHANGES")
    if function.result.type == "gsys_result":
        traits.append("GIVES_RESULT")
    if digest_outputs(function, parameters_of(function)):
        traits.append("ANSWERS")
    columns = [rule("subsystem", name), " | ".join(traits) or "0", f"prepare_{name}", f"try_{name}",
               rule("inside", name) or "NULL"]
    form_count = int(rule("forms", name) or 1)
    return "".join(f'    {{"{name}", {form}, {", ".join(columns)}}},\n' for form in range(form_count))


def main() -> None:
    attempts = [attempt(function) for function in FUNCTIONS]
    heads, mutators = [], []
    for name in input_structs:  # the list grows during the loop
        heads.append(f"static void mutate_{name}(call_trial *trial, {name} *fields)")
        mutators.append(block(heads[-1], mutate_all(name, STRUCTS[name].fields)))
    for name in output_structs:  # this list grows too
        heads.append(f"static void digest_{name}(call_trial *trial, const {name} *fields)")
        lines = [digest_value(name, field, f"fields->{field.name}") for field in STRUCTS[name].fields]
        mutators.append(block(heads[-1], lines))
    print('#include "samples.h"\n', *(head + ";" for head in heads), *mutators, *attempts, sep="\n")
    print(f"const api_function functions[] = {{\n{''.join(map(entry, FUNCTIONS))}}};")
    print("const uint32_t function_count = COUNT_OF(functions);")


if __name__ == "__main__":
    main()
