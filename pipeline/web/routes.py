"""The HTTP routes. They know nothing of Ray: a Service does the work."""

import json
import re
import time
from collections.abc import Callable, Coroutine
from email.message import Message
from typing import Annotated, Any, Protocol, TypeVar

import pyarrow as pa
from fastapi import FastAPI, Header, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from pipeline.api import Recipe
from pipeline.errors import EngineError, UsageError
from pipeline.records import ReadOptions, Record
from pipeline.sources import check_encoding, records_from_value, text_of
from pipeline.sources.entries import Unreadable
from pipeline.web.bundle import try_page
from pipeline.web.cooking_plan import plan_of
from pipeline.web.guard import Access
from pipeline.web.intake import Intake, work_on
from pipeline.web.messages import (
    MAX_CHARACTERS,
    MAX_RECIPES,
    FillRequest,
    GenerateRequest,
    Problem,
    RecipeRequest,
    Refusal,
    Row,
)
from pipeline.web.replies import FilledRow, GeneratedRow, PlannedRecipe, as_json, rows_of

Body = TypeVar("Body", bound=BaseModel)

_URI = "request:body"
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem} for status in (400, 401, 403, 408, 413, 422, 503)
}
_CLOSE = {"Connection": "close"}  # so that the rest of the body is not read
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 408: _CLOSE, 413: _CLOSE, 503: {"Retry-After": "1"}}


class Service(Protocol):
    def is_ready(self) -> bool: ...

    async def extract(self, records: list[Record]) -> pa.Table: ...

    async def answer(self, task: str, options: dict[str, Any], record: Record) -> Row: ...

    def observe(self, route: str, status: int, seconds: float) -> None: ...

    async def metrics(self) -> str: ...


def build_api(service: Service, access: Access) -> FastAPI:
    # FastAPI's own docs pages load scripts from elsewhere.
    api = FastAPI(title="recipe-measures", version="1", docs_url=None, redoc_url=None)
    api.router.route_class = _guarded_route(service, access)
    api.add_exception_handler(HTTPException, lambda _, error: _refuse(Refusal(error.status_code, error.detail)))
    intake = Intake()
    recipe = RecipeRequest.model_json_schema()
    recipes = _takes({"anyOf": [recipe, {"type": "array", "items": recipe, "maxItems": MAX_RECIPES}]}, text=True)

    async def parsed(kind: type[Body], request: Request) -> Body:
        body = await intake.read(request)
        async with intake.queue_for(body).turn():
            return await work_on(body, _parse, kind, body)

    rows = Recipe | PlannedRecipe | list[Recipe | PlannedRecipe]

    @api.post("/v1/extract", response_model=rows, responses=_REFUSALS, openapi_extra=recipes)
    async def extract(request: Request, prefer: Annotated[str, Header(examples=["plan"])] = "") -> Response:
        """One recipe gives its row, and a list gives a list. Plain text is read as a text file is."""
        body = await intake.read(request)
        async with intake.queue_for(body).turn():
            records, single = await work_on(body, _records, body, request.headers.get("content-type", ""))
            return await work_on(
                body, _recipe_reply, await service.extract(records), single, "plan" in re.split(r"[\s,;]+", prefer)
            )

    @api.post(
        "/v1/fill", response_model=FilledRow, responses=_REFUSALS, openapi_extra=_takes(FillRequest.model_json_schema())
    )
    async def fill(request: Request) -> Response:
        """The values of the given keys, or of a JSON Schema, in a text."""
        body = await parsed(FillRequest, request)
        return _reply(await service.answer("fill", body.options(), Record(_URI, 0, body.id, text=body.text)), "text")

    prompts = _takes(GenerateRequest.model_json_schema())

    @api.post("/v1/generate", response_model=GeneratedRow, responses=_REFUSALS, openapi_extra=prompts)
    async def generate(request: Request) -> Response:
        """A continuation of the prompt or, with `chat`, an answer to it."""
        body = await parsed(GenerateRequest, request)
        record = Record(_URI, 0, body.id, text=body.prompt)
        return _reply(await service.answer("generate", body.options(), record), "prompt")

    @api.get("/healthz", responses={503: {"model": Problem}})
    async def health() -> dict[str, str]:
        if not service.is_ready():
            raise Refusal(503, "The model is not ready.")
        return {"status": "ready"}

    @api.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> str:
        return await service.metrics()

    @api.get("/", response_class=HTMLResponse, include_in_schema=False)
    async def page() -> str:
        return try_page()

    return api


def _guarded_route(service: Service, access: Access) -> type[APIRoute]:
    class GuardedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                began, status = time.perf_counter(), 499  # stays so when the caller hangs up
                try:
                    if self.path not in ("/", "/healthz"):
                        access.check(request)
                    response = await handle(request)
                    status = response.status_code
                except (Refusal, UsageError, EngineError) as error:
                    response = _refuse(_as_refusal(error))
                    status = response.status_code
                except ClientDisconnect:
                    response = Response(status_code=status)
                except Exception:
                    status = 500
                    raise
                finally:
                    service.observe(self.path, status, time.perf_counter() - began)
                return response

            return guarded

    return GuardedRoute


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, EngineError):
        return Refusal(503, str(error))
    flag = re.match(r"--([\w-]+)|The (key)", str(error))
    field = flag and ("keys" if flag[2] else flag[1].replace("-", "_"))
    return Refusal(422, re.sub(r"(?<!\S)--(?=[a-z])", "", str(error)), field)


def _refuse(refusal: Refusal) -> Response:
    content = json.dumps({"message": refusal.message, "field": refusal.field})
    return Response(content, refusal.status, _HEADERS.get(refusal.status), "application/json")


def _takes(schema: dict[str, Any], text: bool = False) -> dict[str, Any]:
    content = {"application/json": {"schema": schema}} | (
        {"text/plain": {"schema": {"type": "string"}}} if text else {}
    )
    return {"requestBody": {"required": True, "content": content}}


def _records(body: bytes, content_type: str) -> tuple[list[Record], bool]:
    """The records, and whether the reply is one row as against a list."""
    value = _recipes(body, content_type)
    too_long = isinstance(value, list) and len(value) > MAX_RECIPES
    records = [] if too_long else records_from_value(value, _URI, ReadOptions())
    if too_long or len(records) > MAX_RECIPES or sum(len(step) for r in records for step in r.steps) > MAX_CHARACTERS:
        limits = f"{MAX_RECIPES} recipes and {MAX_CHARACTERS:,} characters of steps"
        raise Refusal(413, f"A request holds {limits} at most; send less at once.", "body")
    if records and all(record.error for record in records):
        raise Refusal(422, str(records[0].error), _field_named(str(records[0].error), value))
    return records, not isinstance(value, list) and len(records) == 1


def _recipe_reply(table: pa.Table, single: bool, with_plan: bool) -> Response:
    rows = [row | {"plan": plan_of(row)} if with_plan else row for row in rows_of(table)]
    return as_json(rows[0] if single else rows)


def _recipes(body: bytes, content_type: str) -> object:
    try:
        text = _text(body, content_type) if content_type.startswith("text/") else body.decode("utf-8-sig")
        if not text.strip():
            raise Refusal(400, "The body is empty; send a recipe as JSON or as plain text.", "body")
        # curl -d sends JSON as a form, so the content decides wherever the type does not.
        looks_like_json = not content_type.startswith("text/plain") and text.lstrip().startswith(("{", "["))
        return json.loads(text) if "json" in content_type or looks_like_json else text
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"The body is not valid JSON or text in UTF-8: {error}", "body") from None


def _text(body: bytes, content_type: str) -> str:
    """In its declared charset or, like a file, in the one that fits."""
    header = Message()
    header["content-type"] = content_type
    charset = header.get_content_charset()
    try:
        if charset:
            check_encoding(charset)
        return text_of(body, charset)
    except (Unreadable, UsageError):
        raise Refusal(
            400, f"The body is not text in {charset or 'a known charset'}; send it in UTF-8.", "body"
        ) from None


def _field_named(message: str, value: object) -> str:
    recipe = value[0] if isinstance(value, list) else value
    names = (
        [name for name in recipe if re.search(rf"[`'\"]{re.escape(name)}\b", message)]
        if isinstance(recipe, dict)
        else []
    )
    return names[0] if len(names) == 1 else "directions"


def _parse(kind: type[Body], body: bytes) -> Body:
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0]) if first["loc"] else "body"
        raise Refusal(400 if first["type"] == "json_invalid" else 422, f"{field}: {first['msg']}.", field) from None


def _reply(row: Row, field: str) -> Response:
    if row["status"] == "error":
        raise Refusal(422, f"{field}: {row['error']}.", field)
    return as_json(row)
