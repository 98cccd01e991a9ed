"""Writes a Java class for each record and enum of the messages' schema. It runs only when the shim is compiled."""

import importlib
import pkgutil
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import jinja2
from msgspec import inspect

from mradvisor.hadoop import messages
from mradvisor.hadoop.messages.common import Message, Part

TEMPLATES = Path(__file__).parent / "java"


class JavaType(NamedTuple):
    declared: str
    boxed: str
    described: str
    """The expression that describes it to the codec."""


SCALARS: dict[type[inspect.Type], JavaType] = {
    inspect.BoolType: JavaType("boolean", "Boolean", "Type.FLAG"),
    inspect.IntType: JavaType("long", "Long", "Type.WHOLE"),
    inspect.FloatType: JavaType("double", "Double", "Type.REAL"),
    inspect.StrType: JavaType("String", "String", "Type.TEXT"),
    inspect.BytesType: JavaType("byte[]", "byte[]", "Type.BYTES"),
}


class JavaField(NamedTuple):
    wire_name: str
    name: str
    type: JavaType


def schema() -> list[type[Part] | type[Enum]]:
    """List every record and enum that the schema's modules define."""
    found: dict[str, type[Part] | type[Enum]] = {}
    for listed in pkgutil.iter_modules(messages.__path__):
        module = importlib.import_module(f"{messages.__name__}.{listed.name}")
        for name, value in vars(module).items():
            is_own = isinstance(value, type) and value.__module__ == module.__name__
            if is_own and value not in (Part, Message) and found.setdefault(name, value) is not value:
                raise TypeError(f"the schema has two classes named {name}")
    return list(found.values())


def write(folder: Path) -> list[Path]:
    """Write the sources of the package mradvisor.messages into the folder."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    files = []
    for cls in schema():
        if issubclass(cls, Enum):
            source = environment.get_template("enum.java.j2").render(name=cls.__name__, members=list(cls))
        else:
            base = "Message" if issubclass(cls, Message) else "Part"
            template = environment.get_template("part.java.j2")
            source = template.render(name=cls.__name__, base=base, fields=list(fields(cls)))
        files.append(folder / f"{cls.__name__}.java")
        files[-1].write_text(source)
    return files


def fields(cls: type[Part]) -> Iterator[JavaField]:
    struct = inspect.type_info(cls)
    assert isinstance(struct, inspect.StructType)
    for field in struct.fields:
        if not field.required:
            raise TypeError(f"{cls.__name__}.{field.name} has a default, which would hide that it was left out")
        first, *others = field.name.split("_")
        yield JavaField(field.name, first + "".join(map(str.title, others)), _java_type(field.type))


def _java_type(python: inspect.Type) -> JavaType:
    match python:
        case inspect.StructType(cls=cls) | inspect.EnumType(cls=cls):
            return JavaType(cls.__name__, cls.__name__, f"Type.of({cls.__name__}.class)")
        case inspect.ListType(item_type=item_type):
            item = _java_type(item_type)
            declared = f"java.util.List<{item.boxed}>"
            return JavaType(declared, declared, f"Type.listOf({item.described})")
        case inspect.DictType(key_type=inspect.StrType(), value_type=value_type):
            value = _java_type(value_type)
            declared = f"java.util.Map<String, {value.boxed}>"
            return JavaType(declared, declared, f"Type.mapOf({value.described})")
        case inspect.UnionType(types=(present_type, inspect.NoneType())):
            present = _java_type(present_type)
            return JavaType(present.boxed, present.boxed, f"{present.described}.orNull()")
    if type(python) not in SCALARS:
        raise TypeError(f"the shim's codec has no form for {python}")
    return SCALARS[type(python)]
