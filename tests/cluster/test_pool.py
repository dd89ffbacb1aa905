"""What runs where, for clusters of each shape."""

import pytest

from pipeline.cluster.connection import Cluster
from pipeline.cluster.pool import Pool, plan_pool
from pipeline.engines.options import EngineOptions
from pipeline.errors import UsageError
from pipeline.settings import Settings


def plan(cluster, **options):
    settings = Settings(**options)
    return plan_pool(settings.engine_options, settings.workers, cluster)


@pytest.mark.parametrize(
    ("nodes", "options", "expected"),
    [
        ([(8, 0)], {}, ("transformers", 0, 1, 1)),
        ([(8, 0), (8, 0)], {"engine": "vllm"}, ("vllm", 0, 1, 2)),
        ([(8, 0), (16, 4)], {}, ("vllm", 1, 1, 4)),
        ([(8, 0), (16, 4)], {"device": "cpu"}, ("transformers", 0, 1, 2)),
        ([(8, 0)], {"device": "gpu"}, ("vllm", 1, 1, 8)),
        ([(8, 0)], {"device": "gpu", "workers": (2, 30)}, ("vllm", 1, 2, 30)),
        ([(16, 3), (16, 3)], {"tensor_parallel": 2}, ("vllm", 2, 1, 2)),
        ([(16, 4)], {"device_map": "auto"}, ("transformers", 4, 1, 1)),
        ([(8, 0)], {"device_map": "0,1", "device": "gpu"}, ("transformers", 2, 1, 8)),
    ],
)
def test_auto_chooses_for_the_cluster(nodes, options, expected):
    pool = plan(Cluster(tuple(nodes), private=False), **options)
    assert (pool.options.engine, pool.gpus, pool.low, pool.high) == expected


@pytest.mark.parametrize(
    ("nodes", "private", "options", "gpus", "per_card"),
    [
        ([(16, 1)], True, {"workers": (4, 4)}, 0.25, 4),
        ([(16, 1)], True, {"workers": (6, 6), "device": "gpu"}, 0.1666, 6),
        ([(8, 0), (16, 2), (16, 2)], False, {"workers": (7, 8)}, 0.5, 2),
        ([(16, 4)], True, {"workers": (4, 8)}, 1, 1),
        ([(16, 1)], False, {"workers": (1, 8)}, 1, 1),
        ([(16, 1)], False, {"workers": (4, 8), "device": "gpu"}, 1, 1),
        ([(16, 2)], False, {"workers": (2, 2), "tensor_parallel": 2}, 2, 1),
        ([(16, 1)], False, {"workers": (2, 2), "device_map": "auto"}, 1, 1),
    ],
)
def test_engines_share_cards_only_where_the_least_number_needs_it(nodes, private, options, gpus, per_card, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    pool = plan(Cluster(tuple(nodes), private), **options)
    assert (pool.gpus, pool.options.per_card, (pool.low, pool.high)) == (gpus, per_card, options["workers"])


@pytest.mark.parametrize("options", [{"device": "gpu"}, {"quantization": "fp8"}])
def test_a_private_ray_does_not_wait_for_gpus(options, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    with pytest.raises(UsageError, match="GPU"):
        plan(Cluster(((2, 0),), private=True), **options)


def test_auto_does_not_wait_for_a_larger_node():
    with pytest.raises(UsageError, match="--device gpu to wait"):
        plan(Cluster(((8, 1), (8, 1)), private=False), tensor_parallel=2)


def test_a_pool_goes_on_without_a_node_only_where_another_could_hold_an_engine():
    nodes = {"head": {}, "a": {"CPU": 8, "GPU": 2}, "b": {"CPU": 8, "GPU": 3}}
    for gpus in (0, 2):
        smaller = Pool(EngineOptions(), gpus, 2, 2, 1).without("a", nodes)
        assert (smaller.low, smaller.avoided, smaller.without("b", nodes)) == (1, ("a",), None)


@pytest.mark.parametrize(
    ("nodes", "options", "expected"),
    [
        ([(8, 0)], {}, (2, 2, 2)),
        ([(1, 0)], {}, (1, 1, 1)),
        ([(8, 0), (2, 0)], {}, (2, 4, 2)),
        ([(8, 0)], {"workers": (1, 1)}, (1, 1, 1)),
        ([(8, 0)], {"engine": "vllm", "tensor_parallel": 2}, (1, 1, 1)),
        ([(16, 1)], {}, (1, 1, 1)),
    ],
)
def test_a_node_without_gpus_gets_a_pair_of_taggers(nodes, options, expected):
    settings = Settings(**options)
    pool = plan_pool(settings.engine_options, settings.workers, Cluster(tuple(nodes), private=False), paired=True)
    assert (pool.low, pool.high, pool.sharing) == expected
