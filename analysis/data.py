"""The base of all plain data: frozen, and the same after a trip through JSON."""

from pydantic import BaseModel, ConfigDict

Cell = bool | int | float | str | None


class Data(BaseModel):
    # Validation errors get logged, so they must not quote the input.
    model_config = ConfigDict(
        frozen=True,
        defer_build=True,
        hide_input_in_errors=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )
