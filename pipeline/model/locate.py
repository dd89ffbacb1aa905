"""From --model to a folder on this node."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from pipeline import filesystem
from pipeline.errors import EngineError
from pipeline.model import adapter, tagger
from pipeline.model.adapter import Adapter
from pipeline.model.tagger import Tagger

# The hub's client reads this at import. Without it, even a file that is already here makes it call the hub.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

_HUB_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.tiktoken", "*.jinja", "*.py"]
# fill's decision that a value is stated was calibrated on these weights, and every node must have the same ones.
_PINNED = {"ibm-granite/granite-4.0-350m": "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2"}


@dataclass(frozen=True)
class Model:
    name: str  # on the hub, or a URI
    revision: str | None = None
    tuned: Tagger | Adapter | None = None  # what `train` made of it

    @property
    def label(self) -> str:
        base = f"{self.name}@{self.revision[:12]}" if self.revision else self.name
        return f"{base} + {'tagger' if self.tags else 'adapter'} {self.tuned.digest}" if self.tuned else base

    @property
    def tags(self) -> bool:
        return isinstance(self.tuned, Tagger)

    @property
    def base(self) -> "Model":
        return Model(self.name, self.revision)


def find_named(name: str) -> Model:
    if not ("://" in name or os.path.exists(name) or name.startswith((".", "/", "~"))):
        return Model(name, _PINNED.get(name) or _hub_revision(name))
    uri = filesystem.absolute(name)
    files = {entry.uri.removeprefix(uri + "/"): entry for entry in filesystem.walk(uri)}
    for kind, names in ((Tagger, tagger.FILES), (Adapter, adapter.FILES)):
        if all(file in files for file in names):
            tuned = kind({file: filesystem.read(f"{uri}/{file}") for file in names})
            manifest = tuned.manifest
            if manifest.get("tagger_format", 0) > tagger.FORMAT:
                raise EngineError(f"{name} was made by a later release; upgrade to use it.")
            return Model(manifest["base"], manifest["revision"], tuned)
    if "config.json" not in files:
        raise EngineError(f"{name} holds no model: expected a config.json, or a folder made by `train`.")
    return Model(uri, _digest(sorted((file, entry.size, entry.modified) for file, entry in files.items())))


def fetch(model: Model) -> Path:
    """A folder that an engine can load. Each node downloads and merges once."""
    if tuned := model.tuned:
        return _cached(f"tuned-{tuned.digest}", lambda target: tuned.merge(fetch(model.base), target))
    if model.name.startswith("file://"):
        return Path(filesystem.shown(model.name))
    if "://" in model.name:
        return _cached(f"copy-{_digest(model.label)}", lambda target: filesystem.download(model.name, target))
    from huggingface_hub import snapshot_download

    folder = Path(snapshot_download(model.name, revision=model.revision, allow_patterns=_HUB_FILES))
    if not any(folder.glob("*.safetensors")):  # an older model; both engines read these without running their pickles
        snapshot_download(model.name, revision=model.revision, allow_patterns="pytorch_model*.bin")
    return folder


def fetch_tokenizer(model: Model) -> Path:
    return _fetch_file(model, "tokenizer.json")


def fetch_config(model: Model) -> dict[str, Any]:
    return json.loads(_fetch_file(model, "config.json").read_bytes())


def _fetch_file(model: Model, name: str) -> Path:
    """Without the weights where they are on the hub, since the nodes that tokenize need not be those that infer."""
    if "://" in model.name:
        return fetch(model.base) / name
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model.name, name, revision=model.revision))


def _hub_revision(name: str) -> str:
    """A copy that is already here wins, so that a rerun needs no network and keeps its model."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "config.json")
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, "config.json")).parent.name
    except Exception as error:
        raise EngineError(
            f"The model {name} is not a folder, and the hub did not give it ({type(error).__name__}); "
            "check its name, and HF_TOKEN if it is gated."
        ) from error


def _cached(name: str, make: Callable[[Path], None]) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "recipe-measures", name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            draft = folder.with_name(f"{name}.part")
            shutil.rmtree(draft, ignore_errors=True)
            make(draft)
            draft.rename(folder)
    return folder


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]
