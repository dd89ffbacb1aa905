"""From Settings to the model and the task that they name."""

from pipeline.engines.types import Sampling
from pipeline.errors import EngineError
from pipeline.model import tagger
from pipeline.model.locate import Model, find_named
from pipeline.settings import GENERAL_MODEL, Settings
from pipeline.tasks.adapted import AdaptedExtract
from pipeline.tasks.extract import Extract
from pipeline.tasks.generate import Generate
from pipeline.tasks.instructed import InstructedExtract
from pipeline.tasks.keys import Key, parse_keys
from pipeline.tasks.tagged import TaggedExtract
from pipeline.tasks.task import Task


def find_model(settings: Settings) -> Model | None:
    """Check that the model exists, without loading it. None for the rules."""
    if settings.engine == "rules":
        return None
    name = settings.model or (str(tagger.DEFAULT) if settings.task == "extract" else GENERAL_MODEL)
    model = find_named(name)
    if model.tuned and settings.task != "extract":
        raise EngineError(f"{name} is tuned for extract alone; give {settings.task} a general model.")
    return model


def make_task(settings: Settings, model: Model | None) -> Task:
    if model is None:
        return Extract()
    if model.tags:
        return TaggedExtract(model, settings.ask_all)
    if settings.task == "extract":
        return (AdaptedExtract if model.tuned else InstructedExtract)(model, settings.ask_all, settings.seq_length)
    if settings.task == "fill":  # its libraries would slow every other task's start
        from pipeline.tasks.fill import Fill
        from pipeline.tasks.filling.json_schema import read_schema
        from pipeline.tasks.filling.worked_examples import read_examples

        root = (
            Key("", "object", parts=parse_keys(settings.keys))
            if settings.schema is None
            else read_schema(settings.schema)
        )
        examples = read_examples(root, settings.examples)
        return Fill(model, root, examples, settings.grounded, settings.max_value_tokens, settings.seq_length)
    sampling = Sampling(
        settings.max_new_tokens,
        settings.temperature,
        settings.top_k,
        settings.top_p,
        settings.repetition_penalty,
        settings.seed,
        settings.stop,
    )
    return Generate(model, settings.prefix, settings.chat, sampling, settings.seq_length)
