"""Personas: one data file each, giving the model a voice and the bot its own few lines."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Persona:
    voice: str
    """Goes into the system prompt."""
    working: str
    """Shown while an answer is being worked out."""
    closing: str
    """Follows the last answer that the turn cap allows."""
    refusal: str
    """Meets every question after that."""


def names() -> list[str]:
    entries = [entry.name for entry in files(__name__).iterdir()]
    return sorted(name.removesuffix(".toml") for name in entries if name.endswith(".toml"))


def load(name: str) -> Persona:
    return Persona(**tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8")))
