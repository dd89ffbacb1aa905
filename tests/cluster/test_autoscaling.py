"""Ray's real autoscaler, with nodes that are processes on this machine and GPUs that are only numbers."""

from tests.support.processes import ROOT, wait_for
from tests.support.samples import json_lines, last_run, recipes, rows
from tests.support.servers import RayCluster

HEAD = "f" * 51 + "00000"  # the id that the provider expects of the head node
AUTOSCALING = {
    "cluster_name": "test",
    "provider": {
        "type": "external",
        "module": "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider",
        "use_node_id_as_ip": True,
        "disable_node_updaters": True,
        "disable_launch_config_check": True,
    },
    "available_node_types": {
        "ray.head.default": {"resources": {"CPU": 2}, "node_config": {}, "max_workers": 0},
        "gpu": {
            "resources": {"CPU": 1, "GPU": 1, "object_store_memory": 100_000_000},
            "node_config": {},
            "min_workers": 0,
            "max_workers": 2,
        },
    },
    "head_node_type": "ray.head.default",
    "max_workers": 2,
    "upscaling_speed": 1.0,
    "idle_timeout_minutes": 0.2,
    "auth": {},
    "docker": {},
    "file_mounts": {},
    "cluster_synced_files": [],
} | {
    f"{kind}_commands": []
    for kind in ("initialization", "setup", "head_setup", "worker_setup", "head_start_ray", "worker_start_ray")
}
ENV = {
    "RAY_FAKE_CLUSTER": "1",
    "AUTOSCALER_UPDATE_INTERVAL_S": "1",
    "RAY_OVERRIDE_NODE_ID_FOR_TESTING": HEAD,
    "RAY_enable_autoscaler_v2": "0",
    # These nodes share a disk, so each new one would unpack a job's folder over the files that the others are reading.
    "PYTHONPATH": str(ROOT),
}


def test_workers_come_up_for_a_job_share_it_and_go_away(tmp_path):
    # 30 parcels of 500. The sentences repeat, so the work is Ray's more than the model's.
    (tmp_path / "in.jsonl").write_text(json_lines(recipes(30, steps=1) * 500))
    job = ["python", ROOT / "jobs/extract.py", tmp_path / "in.jsonl", "-o", tmp_path / "out", "--device", "gpu"]
    with RayCluster("--num-cpus=2", env=ENV, autoscaling=AUTOSCALING) as cluster:
        seen = [cluster.gpus()]
        with cluster.submit(*job, "--engine", "transformers", "--workers", "1:2", options=()) as submitted:
            wait_for(lambda: seen.append(cluster.gpus()) or submitted.process.poll() is not None, every=1)
            assert "1 GPU each" in submitted.finish()
        wait_for(lambda: cluster.gpus() == 0, every=1)
    assert (seen[0], max(seen)) == (0, 2)
    assert len(rows(tmp_path / "out")) == 15_000
    workers = last_run(tmp_path / "out")["workers"]
    assert len({worker["node"] for worker in workers.values()} - {HEAD}) == 2
    assert all(worker["gpus"] == 1 and worker["records"] for worker in workers.values())
