"""Turns the types and signatures in rustdoc's JSON back into Rust."""

from collections.abc import Iterable
from typing import Any

Json = Any


def tagged(value: Json) -> tuple[str, Json]:
    """Splits one of rustdoc's enums into its variant's name and contents."""
    if isinstance(value, str):
        return value, None
    [(tag, contents)] = value.items()
    return tag, contents


def angled(parts: Iterable[str]) -> str:
    text = ", ".join(parts)
    return f"<{text}>" if text else ""


def prefixed(prefix: str, text: str) -> str:
    return prefix + text if text else ""


def foreign_name(path: list[str]) -> str:
    """Names another crate's item without its private modules, which may change at any time."""
    crate, module, name = path[0], path[1], path[-1]
    if crate not in ("core", "alloc", "std"):
        return f"{crate}::{name}"
    is_ambiguous = name in ("Error", "Result", "Write") and module != "result"
    return f"{crate}::{module}::{name}" if is_ambiguous else name


class Syntax:
    """Writes for one crate, whose own names are bare."""

    def __init__(self, crate: Json) -> None:
        self.paths: Json = crate["paths"]
        # The crate's own items that the text so far has mentioned.
        self.mentioned: set[int] = set()

    def path(self, path: Json) -> str:
        known = self.paths.get(str(path["id"]))
        if known is None or known["crate_id"] == 0:
            self.mentioned.add(path["id"])
            name = path["path"].rsplit("::", 1)[-1]
        else:
            name = foreign_name(known["path"])
        return name + self.arguments(path["args"])

    def arguments(self, arguments: Json) -> str:
        match tagged(arguments or "none"):
            case "none", _:
                return ""
            case "parenthesized", call:
                return f"({self.types(call['inputs'])}){self.output(call['output'])}"
            case "angle_bracketed", listed:
                given = [self.argument(argument) for argument in listed["args"]]
                return angled(given + [self.constraint(each) for each in listed["constraints"]])
        raise NotImplementedError(arguments)

    def argument(self, argument: Json) -> str:
        match tagged(argument):
            case "lifetime", name:
                return name
            case "type", type_:
                return self.type(type_)
            case "const" | "constant", constant:
                return constant["expr"]
        raise NotImplementedError(argument)

    def constraint(self, constraint: Json) -> str:
        tag, value = tagged(constraint["binding"])
        if tag == "equality":
            return f"{constraint['name']} = {self.argument(value)}"
        return f"{constraint['name']}: {self.bounds(value)}"

    def types(self, types: Json) -> str:
        return ", ".join(map(self.type, types))

    def output(self, type_: Json) -> str:
        return f" -> {self.type(type_)}" if type_ else ""

    def type(self, type_: Json) -> str:
        match tagged(type_):
            case "resolved_path", path:
                return self.path(path)
            case "generic" | "primitive", name:
                return name
            case "tuple", fields:
                return f"({self.types(fields)}{',' * (len(fields) == 1)})"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", reference:
                lifetime = f"{reference['lifetime']} " if reference["lifetime"] else ""
                target = self.type(reference["type"])
                target = f"({target})" if "dyn_trait" in reference["type"] else target
                return f"&{lifetime}{'mut ' * reference['is_mutable']}{target}"
            case "dyn_trait", dynamic:
                first, *auto = (self.path(each["trait"]) for each in dynamic["traits"])
                parts = [first, *sorted(auto), dynamic["lifetime"]]
                return "dyn " + " + ".join(filter(None, parts))
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "function_pointer", pointer:
                inputs = self.types(each for _, each in pointer["sig"]["inputs"])
                return f"fn({inputs}){self.output(pointer['sig']['output'])}"
            case "qualified_path", path:
                return f"{self.type(path['self_type'])}::{path['name']}"
        raise NotImplementedError(type_)

    def bounds(self, bounds: Json) -> str:
        return " + ".join(map(self.bound, bounds))

    def bound(self, bound: Json) -> str:
        match tagged(bound):
            case "trait_bound", trait:
                return "?" * (trait["modifier"] == "maybe") + self.path(trait["trait"])
            case "outlives", lifetime:
                return lifetime
            case "use", captures:
                return f"use<{', '.join(tagged(capture)[1] for capture in captures)}>"
        raise NotImplementedError(bound)

    def parameters(self, generics: Json) -> str:
        return angled(filter(None, map(self.parameter, generics["params"])))

    def parameter(self, parameter: Json) -> str:
        name = parameter["name"]
        match tagged(parameter["kind"]):
            case "lifetime", lifetime:
                return name + prefixed(": ", " + ".join(lifetime["outlives"]))
            case "type", {"is_synthetic": True}:
                return ""
            case "type", type_:
                default = f" = {self.type(type_['default'])}" if type_["default"] else ""
                return name + prefixed(": ", self.bounds(type_["bounds"])) + default
            case "const", constant:
                return f"const {name}: {self.type(constant['type'])}"
        raise NotImplementedError(parameter)

    def where(self, generics: Json) -> str:
        return prefixed(" where ", ", ".join(map(self.predicate, generics["where_predicates"])))

    def predicate(self, predicate: Json) -> str:
        match tagged(predicate):
            case "bound_predicate", bound:
                return f"{self.type(bound['type'])}: {self.bounds(bound['bounds'])}"
            case "lifetime_predicate", bound:
                return f"{bound['lifetime']}: {' + '.join(bound['outlives'])}"
        raise NotImplementedError(predicate)

    def function(self, name: str, function: Json) -> str:
        """Leaves out the arguments' names, which no caller depends on."""
        header, signature, generics = function["header"], function["sig"], function["generics"]
        words = "".join(f"{word} " for word in ("const", "async", "unsafe") if header[f"is_{word}"])
        inputs = ", ".join(
            self.type(type_).replace("Self", "self") if argument == "self" else self.type(type_)
            for argument, type_ in signature["inputs"]
        )
        output = self.output(signature["output"]) + self.where(generics)
        return f"{words}fn {name}{self.parameters(generics)}({inputs}){output}"

    def impl(self, impl: Json) -> str:
        trait = f"{self.path(impl['trait'])} for " if impl["trait"] else ""
        parameters, where = self.parameters(impl["generics"]), self.where(impl["generics"])
        return f"impl{parameters} {trait}{self.type(impl['for'])}{where}"
