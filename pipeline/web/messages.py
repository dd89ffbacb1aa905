"""The bodies of requests and refusals."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from pipeline.settings import Settings

Row = dict[str, Any]

MAX_BODY_BYTES = 2 << 20
MAX_RECIPES = 256  # in one request
MAX_CHARACTERS = 300_000  # of steps or text in one request
MAX_NEW_TOKENS = 2048


class Refusal(Exception):
    def __init__(self, status: int, message: str, field: str | None = None) -> None:
        self.status, self.message, self.field = status, message, field


class Problem(BaseModel):
    message: str
    field: str | None = None


class RecipeRequest(BaseModel):
    """The plainest shape. schema.org and the exports of recipe apps are read too."""

    model_config = ConfigDict(extra="allow")
    id: str | None = None
    title: str | None = None
    language: str | None = None
    directions: list[str] | str = Field(examples=[["Heat the oven to 200°C.", "Roast for 25 to 30 minutes."]])


class _TextRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    id: str = Field("input", max_length=200)

    def options(self) -> dict[str, Any]:
        """The fields of Settings that the request sets."""
        return self.model_dump(by_alias=True, exclude={"id", "text", "prompt"})


class FillRequest(_TextRequest):
    text: str = Field(min_length=1, max_length=MAX_CHARACTERS)
    keys: list[str] | dict[str, Any] = Field([], description="Or a JSON Schema.", examples=[["city", "guests:int"]])
    json_schema: dict[str, Any] | None = Field(None, alias="schema", description="In place of keys.")
    examples: list[dict[str, Any]] = Field([], description="Each has a text and its values.")
    grounded: bool = Settings.grounded
    max_value_tokens: int = Field(Settings.max_value_tokens, ge=3, le=256)

    def options(self) -> dict[str, Any]:
        options = super().options()
        if isinstance(self.keys, dict) and self.json_schema is None:
            return options | {"keys": [], "schema": self.keys}
        return options


class GenerateRequest(_TextRequest):
    prompt: str = Field(min_length=1, max_length=MAX_CHARACTERS)
    temperature: float = Field(Settings.temperature, ge=0, le=2)
    top_k: int = Field(Settings.top_k, ge=0, le=1_000_000)
    top_p: float = Field(Settings.top_p, ge=0, le=1)
    repetition_penalty: float = Field(Settings.repetition_penalty, ge=0.1, le=10)
    seed: int | None = Field(None, ge=0, lt=2**63)
    max_new_tokens: int = Field(Settings.max_new_tokens, ge=1, le=MAX_NEW_TOKENS)
    prefix: str = Field("", max_length=MAX_CHARACTERS)
    chat: bool = False
    stop: list[str] = Field([], max_length=16)
