"""Decides what the inference actors run, where, and how many there are."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec

from pipeline.cluster.connection import Cluster
from pipeline.engines.options import EngineOptions, choose_engine
from pipeline.errors import UsageError

DEFAULT_GPU_WORKERS = 8
_PARTS = 10_000  # Ray counts a resource in these, so three thirds that were rounded up would not fit


@dataclass(frozen=True)
class Pool:
    """The inference actors."""

    options: EngineOptions  # with no `auto` left in its engine
    gpus: float  # for each actor: whole cards, or a part of one
    low: int
    high: int
    sharing: int  # how many actors may share the cores of one node
    avoided: tuple[str, ...] = ()  # the ids of nodes on which the engine cannot start
    in_process: bool = False  # the command holds the one engine itself, and there is no Ray

    def fit(self, cards: float) -> int:
        """How many engines a node with so many GPUs holds."""
        return int(cards) // math.ceil(self.gpus) * self.options.per_card

    def without(self, node: str, nodes: Mapping[str, Mapping[str, float]]) -> "Pool | None":
        """`nodes` has each node's resources. None where no other node could hold an engine."""
        avoided = (*self.avoided, node)
        others = [own for name, own in nodes.items() if name not in avoided]
        fit = sum(self.fit(own.get("GPU", 0)) if self.gpus else bool(own.get("CPU")) for own in others)
        return replace(self, low=min(self.low, fit), avoided=avoided) if fit else None

    def __str__(self) -> str:
        if self.options.engine == "rules":
            return f"the rules alone, {'in this process' if self.in_process else 'on CPUs'}"
        if self.in_process:
            return f"{self.options.engine}, in this process"
        count = (
            f"{self.low} to {self.high} workers"
            if self.high > self.low
            else f"{self.low} worker" + "s" * (self.low > 1)
        )
        place = f"{self.gpus} GPU{'s' * (self.gpus > 1)} each" if self.gpus else "no GPU"
        if self.options.per_card > 1:
            place = f"{self.options.per_card} to a GPU"
        return f"{self.options.engine}, {count}, {place}"


def cpu_share(cpus: float) -> float:
    """The CPUs that a stage asks for. Whole ones would let two pools fill a small machine, and then no task runs."""
    return min(max(cpus, 1) / 5, 1)


def plan_pool(options: EngineOptions, workers: tuple[int, int] | None, cluster: Cluster, paired: bool = False) -> Pool:
    """Choose for the cluster, which may be nothing like the machine that the driver is on.

    Engines share cards only where the least that --workers asks for could not run otherwise. With `paired`, a node
    without GPUs gets two: the threads of one tagger wait for each other whenever another stage takes a core.
    """
    on_a_mac = cluster.private and sys.platform == "darwin"  # torch finds MPS by itself, and vLLM cannot use it
    gpus = [0 if on_a_mac else int(count) for _, count in cluster.nodes]
    wants_gpu = options.engine != "rules" and not on_a_mac and options.device != "cpu"
    use_gpu = wants_gpu and (options.device == "gpu" or any(gpus))
    engine = choose_engine(options, use_gpu, has_vllm=not cluster.private or find_spec("vllm") is not None)
    each = options.tensor_parallel
    if options.spread_over is not None:  # it takes a whole node, whose size may not show until one has started
        each = max(*gpus, 1, *(index + 1 for index in options.spread_over))
    waits = options.device == "gpu" and not cluster.private  # for the autoscaler
    if use_gpu and each > max(gpus) and not waits:
        way_out = "--address for a cluster that has them" if cluster.private else "--device gpu to wait for them"
        raise UsageError(
            f"This needs {each} GPU{'s' * (each > 1)} on one machine, and there is none with more than {max(gpus)}; "
            f"pass --device cpu, or {way_out}."
        )
    low = 1
    if use_gpu:
        fit = sum(count // each for count in gpus)
        high = max(fit, DEFAULT_GPU_WORKERS) if waits else max(fit, 1)
    else:
        most = 2 if paired and options.tensor_parallel == 1 and not (on_a_mac or options.is_spread) else 1
        counts = [min(math.ceil(cpus), most) for cpus, _ in cluster.nodes if cpus] or [1]
        low, high = max(counts), sum(counts)
    low, high = workers or (low, high)
    device = "gpu" if use_gpu else options.device if on_a_mac else "cpu"
    options = replace(options, engine=engine, device=device)
    if not use_gpu:
        return Pool(options, 0, low, high, math.ceil(high / len(cluster.nodes)))
    if low > fit and each == 1 and not waits and not options.is_spread:
        per_card = math.ceil(low / fit)
        part = _PARTS // per_card / _PARTS
        return Pool(replace(options, per_card=per_card), part, low, high, per_card * max(gpus))
    return Pool(options, each, low, high, 1)
