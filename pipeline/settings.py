"""Every option, once."""

import re
from dataclasses import dataclass
from typing import Any

from pipeline.engines.options import EngineOptions
from pipeline.errors import UsageError
from pipeline.records import ReadOptions

CHOICES = {
    "engine": ("auto", "vllm", "transformers", "rules"),
    "device": ("auto", "gpu", "cpu"),
    "quantization": ("auto", "fp8", "none"),
}
GENERAL_MODEL = "ibm-granite/granite-4.0-350m"


def split_keys(text: str) -> list[str]:
    return [key.replace("\\,", ",") for key in re.split(r"(?<!\\),", text)]


def _gpu_indexes(device_map: str | None) -> tuple[int, ...] | None:
    if device_map is None:
        return None
    indexes = [] if device_map == "auto" else str(device_map).split(",")
    if not all(map(str.isdecimal, indexes)):
        raise UsageError("--device-map takes auto, or GPU indexes such as 0,2.")
    return tuple(map(int, indexes))


@dataclass(frozen=True)
class Settings:
    task: str = "extract"

    # The engine
    engine: str = "auto"
    model: str | None = None  # None: the default tagger for extract, GENERAL_MODEL for the other tasks
    device: str = "auto"
    quantization: str = "auto"
    tensor_parallel: int = 1
    device_map: str | None = None
    max_memory: str | None = None
    trust_remote_code: bool = False
    seq_length: int | None = None
    gpu_memory_utilization: float | None = None

    # The run
    workers: tuple[int, int] | None = None
    address: str | None = None
    redo: bool = False
    prune: bool = False
    dry_run: bool = False
    max_failed: float = 0.5
    steps_field: str | None = None
    text_field: str | None = None
    encoding: str | None = None
    id_field: str | None = None
    keep: tuple[str, ...] = ()

    # extract
    ask_all: bool = False
    corrections: str | None = None  # a file

    # fill
    keys: tuple[str, ...] = ()
    schema: dict[str, Any] | None = None  # a JSON Schema, in place of keys
    examples: tuple[dict[str, Any], ...] = ()
    grounded: bool = True
    max_value_tokens: int = 32

    # generate
    temperature: float = 1.0
    top_k: int = 70
    top_p: float = 0.0
    repetition_penalty: float = 1.0
    seed: int | None = None
    max_new_tokens: int = 128
    prefix: str = ""
    chat: bool = False
    stop: tuple[str, ...] = ()

    @classmethod
    def of(cls, **options: Any) -> "Settings":
        """From a command line, a YAML file or a call, which give lists where this class keeps tuples."""
        options.update({name: tuple(value) for name, value in options.items() if isinstance(value, list)})
        return cls(**options)

    @property
    def engine_options(self) -> EngineOptions:
        return EngineOptions(
            self.engine,
            self.device,
            self.quantization,
            self.tensor_parallel,
            _gpu_indexes(self.device_map),
            self.max_memory,
            self.trust_remote_code,
            self.seq_length,
            self.gpu_memory_utilization,
        )

    @property
    def read_options(self) -> ReadOptions:
        wants_text, keep = self.task != "extract", tuple(dict.fromkeys(self.keep))
        return ReadOptions(self.steps_field, self.text_field, wants_text, self.encoding, self.id_field, keep)

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise UsageError(f"--{name} must be one of {', '.join(allowed)}, not {getattr(self, name)!r}.")
        for wrong, message in self._mistakes():
            if wrong:
                raise UsageError(message)

    def _mistakes(self) -> list[tuple[object, str]]:
        rules, spread = self.engine == "rules", self.engine_options.is_spread
        low, high = self.workers or (1, 1)
        return [
            (rules and self.task != "extract", f"{self.task} needs a model; use --engine vllm or transformers."),
            (rules and self.model, "--engine rules uses no model; drop --model or choose another engine."),
            (
                self.quantization == "fp8" and (self.device == "cpu" or self.engine in ("rules", "transformers")),
                "fp8 needs vLLM on a GPU; drop --quantization fp8, or pass --engine vllm --device gpu.",
            ),
            (not 1 <= low <= high, "--workers takes MIN:MAX with 1 <= MIN <= MAX."),
            (not 0 <= self.max_failed <= 1, "--max-failed is a share between 0 and 1, such as 0.1."),
            (self.id_field == "" or "" in self.keep, "--id-field and --keep take the names of fields."),
            (self.corrections == "", "--corrections takes the name of a file."),
            (self.tensor_parallel < 1, "--tensor-parallel must be 1 or more."),
            (
                self.tensor_parallel > 1 and (spread or self.engine in ("rules", "transformers")),
                "--tensor-parallel needs vLLM; for transformers use --device-map.",
            ),
            (
                spread and self.engine in ("rules", "vllm"),
                "--device-map and --max-memory need transformers; for vLLM use --tensor-parallel.",
            ),
            (self.seq_length is not None and self.seq_length < 2, "--seq-length must be 2 or more."),
            (
                self.gpu_memory_utilization is not None and not 0 < self.gpu_memory_utilization <= 1,
                "--gpu-memory-utilization is a share above 0 and up to 1, such as 0.5.",
            ),
            (
                self.gpu_memory_utilization and (spread or self.engine == "transformers"),
                "--gpu-memory-utilization needs vLLM; for transformers use --max-memory.",
            ),
            (self.keys and self.schema is not None, "--keys and --schema both say what to fill; give one of them."),
            (self.max_value_tokens < 3, "--max-value-tokens must be 3 or more."),
            (self.max_new_tokens < 1, "--max-new-tokens must be 1 or more."),
            (not 0 <= self.temperature <= 2, "--temperature must lie between 0 and 2."),
            (self.top_k < 0, "--top-k must be 0 (off) or more."),
            (not 0 <= self.top_p <= 1, "--top-p must lie between 0 (off) and 1."),
            (not 0.1 <= self.repetition_penalty <= 10, "--repetition-penalty must lie between 0.1 and 10."),
            (self.seed is not None and not 0 <= self.seed < 2**63, "--seed must lie between 0 and 2**63 - 1."),
            ("" in self.stop, "--stop cannot be empty."),
        ]
