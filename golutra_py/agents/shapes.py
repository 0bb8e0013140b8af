"""The base of the pydantic models through which the CLIs' records and events are read."""

import json
from contextlib import suppress
from typing import Annotated, Any, Self

import pydantic
from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticUseDefault


class Shape(BaseModel, defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False):
    """The fields that we read of a JSON object whose format is not ours.

    Other keys are ignored. A field with a default takes it if its value is null or of another type, since one key can
    mean several things. A required field that is missing or wrong, at any depth, makes the entry one of unknown form.
    """

    @classmethod
    def of(cls, data: object) -> Self:
        return cls.model_validate(data)

    @classmethod
    def list_of(cls, data: object) -> list[Self]:
        """Return the items of a list that have this shape, for one that a model wrote or that may mix kinds."""
        return [item for item in map(cls.maybe, data) if item] if isinstance(data, list) else []

    @classmethod
    def maybe(cls, data: object) -> Self | None:
        """Return None for data of another form, where that must not cost the rest of an entry."""
        with suppress(ValidationError):
            return cls.model_validate(data)
        return None

    @pydantic.field_validator("*", mode="wrap")
    @classmethod
    def _or_default(
        cls, value: Any, check: pydantic.ValidatorFunctionWrapHandler, info: pydantic.ValidationInfo
    ) -> Any:
        try:
            return check(value)
        except ValidationError as error:
            if error.errors()[0]["loc"] or cls.model_fields[str(info.field_name)].is_required():
                raise
            raise PydanticUseDefault from None


class CamelShape(Shape, alias_generator=to_camel):
    """A shape whose keys are in camel case."""


def at(*paths: str, **options: Any) -> Any:
    """Return a field that is read from the first of these paths that exists, such as `message.parts.0.text`."""
    steps = [path.split(".") for path in paths]
    choices = (AliasPath(first, *(int(key) if key.isdigit() else key for key in rest)) for first, *rest in steps)
    return Field(validation_alias=AliasChoices(*choices), **options)


def parse_json(data: bytes | str) -> Any:
    """Return the value without half surrogate pairs, which cannot be stored, or None if it is no JSON."""
    try:
        return json.loads(json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None


class Command(Shape):
    """One of the commands or agents that a CLI lists."""

    name: str
    description: str = ""


class _Block(Shape):
    text: str = ""


def _joined(content: object) -> object:
    return "".join(_Block.of(block).text for block in content) if isinstance(content, list) else content


Text = Annotated[str, BeforeValidator(_joined)]
"""A string, or the text of a list of content blocks."""

Flag = Annotated[bool, BeforeValidator(bool)]
"""Whether a value of any form is there and not empty."""
