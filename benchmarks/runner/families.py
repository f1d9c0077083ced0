"""Reads families.toml, which says how each benchmark grows and what its verdicts are."""

import re
import shlex
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

REQUIRED = {"file": str, "options": str, "unit": str, "first": int, "bug": str}
OPTIONAL = {"harness": bool, "genmc": str, "oclgrind": list, "twins": list}


class UsageError(Exception):
    """A mistake in the command line or the list of families."""


@dataclass(frozen=True)
class Family:
    name: str
    file: Path
    options: tuple[str, ...]
    unit: str
    first: int
    bug: str
    is_harness: bool
    genmc_flags: tuple[str, ...]
    simulation: tuple[str, ...]


@dataclass(frozen=True)
class Case:
    """One family at one size, in its correct form or with its bug."""

    family: Family
    size: int
    has_bug: bool

    @property
    def form(self) -> str:
        return "bug" if self.has_bug else "correct"

    @property
    def expected(self) -> str:
        return self.family.bug if self.has_bug else "verified"

    def options(self) -> list[str]:
        return [self.expand(word) for word in self.family.options] + (["-DBUG"] if self.has_bug else [])

    def expand(self, text: str) -> str:
        return re.sub(r"\{([^}]*)\}", lambda found: str(self._evaluate(found[1])), text)

    def _evaluate(self, formula: str) -> int:
        if not re.fullmatch(r"n([*/](n|[1-9][0-9]*))*", formula):
            raise UsageError(f"{self.family.name}: expected a formula like {{n*4}} or {{n/4}}, not {{{formula}}}")
        value = self.size
        for operator, word in re.findall(r"([*/])(\w+)", formula):
            operand = self.size if word == "n" else int(word)
            if operator == "/" and value % operand != 0:
                raise UsageError(f"{self.family.name} has no size {self.size}: {formula} is not a whole number")
            value = value * operand if operator == "*" else value // operand
        return value


def _family(name: str, fields: Any, folder: Path) -> Family:
    if not isinstance(fields, dict):
        raise ValueError(f"{name} is not a table")
    types = REQUIRED | OPTIONAL
    for key in [*REQUIRED, *fields]:
        if key not in types:
            raise ValueError(f"{name} has the unknown key `{key}`")
        if type(fields.get(key)) is not types[key]:
            raise ValueError(f"{name} needs `{key}` of type {types[key].__name__}")
    # These stand unquoted in the table and the plot.
    for text in (name, fields["unit"], fields["bug"]):
        if not re.fullmatch(r"\w[\w -]*", text):
            raise ValueError(f"{text!r} may have only letters, digits, spaces, `_` and `-`")
    if fields["first"] < 1:
        raise ValueError(f"{name} needs a positive `first`")
    file = (folder / fields["file"]).resolve()
    if not file.is_file():
        raise ValueError(f"{name}: there is no file {file}")
    return Family(
        name=name,
        file=file,
        options=tuple(shlex.split(fields["options"])),
        unit=fields["unit"],
        first=fields["first"],
        bug=fields["bug"],
        is_harness=fields.get("harness", False),
        genmc_flags=tuple(shlex.split(fields.get("genmc", ""))),
        simulation=tuple(map(str, fields.get("oclgrind", []))),
    )


def _with_twins(name: str, fields: Any, folder: Path) -> list[Family]:
    family = _family(name, fields, folder)
    numbers = range(1, len(fields.get("twins", [])) + 1)
    twins = [replace(family, name=f"{name}_twin{n}", options=(*family.options, f"-DTWIN={n}")) for n in numbers]
    return [family, *twins]


def read_families(path: Path) -> list[Family]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8"))
        if not tables:
            raise ValueError("it lists no family")
        return [family for name, fields in tables.items() for family in _with_twins(name, fields, path.parent)]
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot use {path}: {error}") from error
