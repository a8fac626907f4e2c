"""Reads a YAML file into a validated model, with errors that name the line."""

from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from finops.common.decoding import decode_text
from finops.common.errors import ConfigError
from finops.config.fields import KeyedError, sentence

ModelT = TypeVar("ModelT", bound=BaseModel)

_EXPECTED = {
    "missing": "is required. Add it",
    "model_type": "must be a mapping of keys to values",
    "dict_type": "must be a mapping of keys to values",
    "list_type": "must be a list",
    "string_type": "must be one piece of text. Put it in quotes if it holds {, [ or :",
    "too_short": "must not be empty",
    "float_type": "must be a number",
}


class _TextLoader(yaml.SafeLoader):
    """Leaves every scalar as text, so that the team `no` and the cost centre `0410` stay what was typed."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key '{key.value}' is there twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark, note="Merge the two.")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _TextDumper(yaml.SafeDumper):
    yaml_implicit_resolvers = _TextLoader.yaml_implicit_resolvers


def scalars(root: yaml.Node) -> Iterator[tuple[tuple[str, ...], yaml.ScalarNode]]:
    """Yields each value, with the keys that lead to it."""
    waiting: list[tuple[tuple[str, ...], yaml.Node]] = [((), root)]
    seen = set()
    for keys, node in waiting:
        if isinstance(node, yaml.ScalarNode):
            yield keys, node
        elif id(node) not in seen:  # an alias may point at its own parent
            seen.add(id(node))
            is_mapping = isinstance(node, yaml.MappingNode)
            waiting += [((*keys, str(one[0].value)), one[1]) if is_mapping else (keys, one) for one in node.value]


def compose(path: Path) -> yaml.Node | None:
    """Returns the file's values as they are laid out, without its comments."""
    root: yaml.Node | None = yaml.compose(decode_text(path.read_bytes()), _TextLoader)
    return root


def as_text(root: yaml.Node | None) -> str:
    return yaml.serialize(root, Dumper=_TextDumper, allow_unicode=True, width=120) if root else ""


def plain_content(root: yaml.Node | None) -> Any:
    return root and _TextLoader("").construct_document(root)


def read_content(path: Path, prepare: Callable[[yaml.Node], None] | None = None) -> Any:
    """Returns the file's values as text, lists and mappings. `prepare` may change them first."""
    try:
        root = compose(path)
        if root and prepare:
            prepare(root)
        content = plain_content(root)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}. `finops init` writes a sample.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cure = error.note or "Indent with spaces, and quote text that holds *, { or :."
        raise ConfigError(f"{path}{line}: not valid YAML: {error.problem}. {cure}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise ConfigError(f"{path}: not a YAML text file. Save it as UTF-8.") from None
    return {} if content is None else content


def validated(content: Any, model: type[ModelT], *, is_frozen: bool = False) -> ModelT:
    """Raises the first fault as a KeyedError. A close's copy is spared checks that came later."""
    try:
        return model.model_validate(content, context={"is_frozen": is_frozen})
    except ValidationError as invalid:
        raise first_fault(invalid) from None


def read_yaml(
    path: Path, model: type[ModelT], prepare: Callable[[yaml.Node], None] | None = None, *, is_frozen: bool = False
) -> ModelT:
    try:
        return validated(read_content(path, prepare), model, is_frozen=is_frozen)
    except KeyedError as fault:
        raise located(path, fault) from None


def first_fault(invalid: ValidationError) -> KeyedError:
    """Puts pydantic's first error into our own words."""
    error = invalid.errors()[0]
    cause = error.get("ctx", {}).get("error")
    problem = str(cause) if isinstance(cause, ValueError) else _EXPECTED.get(error["type"])
    problem = problem or error["msg"].replace("Input should", "must")
    return KeyedError((*error["loc"], *(cause.steps if isinstance(cause, KeyedError) else ())), problem)


def located(path: Path, fault: KeyedError, root: yaml.Node | None = None) -> ConfigError:
    """Adds the line and the keys. It skips steps that the file lacks, which come from expanding a short form."""
    node, line, place = root or compose(path), 1, ""
    for step in fault.steps:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line, place = node.start_mark.line + 1, f"{place}[{step}]"
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node, line, place = value, key.start_mark.line + 1, f"{place}.{step}"
                    break
    if str(fault) == _EXPECTED["missing"] and not place.endswith(str(fault.steps[-1])):
        place += f".{fault.steps[-1]}"
    problem = f"{place.lstrip('.')}: {fault}" if place else str(fault)
    return ConfigError(f"{path}, line {line}: {sentence(problem)}")
