"""Named experiments. Each file holds a `description` and a `spec`."""

from functools import cache
from pathlib import Path

from pydantic import BaseModel, JsonValue


class Preset(BaseModel):
    description: str
    spec: dict[str, JsonValue]


@cache
def presets() -> dict[str, Preset]:
    files = sorted(Path(__file__).parent.glob("*.json"))
    return {file.stem: Preset.model_validate_json(file.read_bytes()) for file in files}
