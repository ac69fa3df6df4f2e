"""The JSON Schemas of a content file and of a request. Their hover texts are in descriptions.yaml."""

from pathlib import Path
from typing import get_args

from battlesim.content import effects, inheritance
from battlesim.content.definitions import Game
from battlesim.content.request import Request
from battlesim.content.spreadsheets.tables import TableFile
from battlesim.errors import ContentError
from battlesim.inputs.documents import read_document
from battlesim.inputs.schema import Schema, SchemaBuilder, name_of
from battlesim.inputs.structure import Id, data_fields

_OWN_SCHEMA = {"$schema": {"type": "string", "description": "Where an editor finds this file's schema."}}


def content_schema() -> Schema:
    builder = _builder()
    top = builder.of_fields(Game)
    sections = top["properties"]
    sections["tables"] = builder.of_type(dict[str, TableFile]) | {"description": builder.description(Game, "tables")}
    builder.definitions[name_of(TableFile)]["properties"]["sheet"]["anyOf"].append({"type": "integer"})
    for key, field, _ in data_fields(Game):
        if key in inheritance.SECTIONS:
            definition = builder.definitions[name_of(get_args(field.type)[1])]
            definition["properties"]["like"] = builder.of_type(Id) | {"description": builder.description(Game, "like")}
            # What is required may come from the definition that it is like.
            definition |= {"if": {"required": ["like"]}, "else": {"required": definition.pop("required")}}
    for key, section in sections.items():
        description = section.pop("description", "")
        sections[key] = {"anyOf": [section, {"type": "null"}], "description": description}  # a section may be empty
    sections |= _OWN_SCHEMA
    return builder.document("battlesim content", top)


def request_schema() -> Schema:
    builder = _builder()
    top = builder.of_fields(Request)
    top["properties"] |= _OWN_SCHEMA
    return builder.document("battlesim request", top)


def _builder() -> SchemaBuilder:
    descriptions = read_document(Path(__file__).with_name("descriptions.yaml"), ContentError).data
    return SchemaBuilder(descriptions, {effects.Effect: effects.VERBS.values()})
