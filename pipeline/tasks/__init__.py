"""A task turns a record into prompts, and answers into a row."""

from pipeline.model.locate import Model
from pipeline.records import ReadOptions
from pipeline.settings import Settings
from pipeline.tasks.extract import Extract
from pipeline.tasks.fill import Fill
from pipeline.tasks.generate import Generate
from pipeline.tasks.task import Task


def make_task(settings: Settings, model: Model | None) -> Task:
    if settings.task == "extract" or model is None:
        return Extract(settings, model)
    return Fill(settings, model) if settings.task == "fill" else Generate(settings, model)


def read_options(settings: Settings) -> ReadOptions:
    return ReadOptions(settings.steps_field, settings.text_field, wants_text=settings.task != "extract")
