"""Starts an engine in this process."""

import atexit
import gc
import os
import sys
import tempfile
import time
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from pipeline.engines.engine import Engine
from pipeline.engines.options import EngineOptions, choose_engine
from pipeline.engines.tag_engine import TagEngine
from pipeline.engines.text_engine import TextEngine
from pipeline.errors import EngineError, JobError, UsageError
from pipeline.model.locate import Model, fetch


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gpus() -> int:
    import torch

    return torch.cuda.device_count()


def has_accelerator() -> bool:
    import torch

    return torch.cuda.is_available() or torch.backends.mps.is_available()


def quiet_libraries() -> None:
    """Loading a base under a new head, or with fewer layers, is meant, so its warnings would only alarm."""
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    os.environ["TRANSFORMERS_VERBOSITY"] = "error"  # for when it is imported, which takes a second and may not come
    if transformers := sys.modules.get("transformers"):
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()


def start_engine(options: EngineOptions, model: Model, sharing: int = 1, resident: bool = False) -> Engine:
    """`sharing` engines, this one among them, divide the cores of the node."""
    began, threads = time.time(), max(cores() // sharing, 1)
    quiet_libraries()
    import torch

    has_gpu = options.device != "cpu" and torch.cuda.is_available()
    name = choose_engine(options, has_gpu, find_spec("vllm") is not None)
    try:
        load = partial(_tag_engine, resident=resident) if model.tags else _text_engine
        engine = load(name, fetch(model), options, threads)
    except JobError:
        raise
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise UsageError(f"{model.name} brings code of its own; pass --trust-remote-code to run it.") from error
        raise EngineError(f"{name} could not load {model.name}: {' '.join(str(error).split())[:600]}") from error
    engine.counts["engine_start_ms"] = round(1000 * (time.time() - began))
    return engine


def _tag_engine(name: str, folder: Path, options: EngineOptions, threads: int, resident: bool) -> Engine:
    if name == "vllm":
        from pipeline.engines.vllm_backend import VllmTagger
        from pipeline.engines.vllm_resident import ResidentTagger

        return TagEngine((ResidentTagger if resident else VllmTagger)(folder, options, threads))
    from pipeline.engines.torch_tagger import TorchTagger

    return TagEngine(TorchTagger(folder, options, threads))


def _text_engine(name: str, folder: Path, options: EngineOptions, threads: int) -> Engine:
    if name == "vllm":
        from pipeline.engines.vllm_backend import VllmBackend

        with _turn_at_the_card(options):
            return TextEngine(VllmBackend(folder, options, threads))
    from pipeline.engines.torch_backend import TorchBackend

    return TextEngine(TorchBackend.load(folder, options, threads))


def _turn_at_the_card(options: EngineOptions) -> AbstractContextManager[object]:
    """vLLM sizes its cache by how the card's free memory falls while it starts, whoever takes it. Taggers have none."""
    if options.per_card == 1:
        return nullcontext()
    card = os.environ.get("CUDA_VISIBLE_DEVICES", "")
    return FileLock(Path(tempfile.gettempdir(), f"recipe-measures-{os.getuid()}-gpu-{card}.lock"))


def start_resident_engine(options: EngineOptions, model: Model, sharing: int) -> Engine:
    """For a process that keeps its engine for life.

    The libraries' objects are hidden from the garbage collector, whose every full pass over them stalls the process.
    """
    if model.tags:  # between its short sums, threads that spin would keep the cores from the other stages
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    gc.disable()
    try:
        return start_engine(options, model, sharing, resident=True)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.unfreeze)  # or a library that counts its objects at exit reports them as leaked
