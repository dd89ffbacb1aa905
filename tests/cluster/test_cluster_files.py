"""The files that describe a cluster, checked without a cloud or a running Ray."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml
from packaging.requirements import Requirement
from ray._private.runtime_env.packaging import _get_excludes
from ray.autoscaler._private.util import prepare_config, validate_config
from ray.runtime_env import RuntimeEnv
from ray.serve.schema import ServeDeploySchema

from pipeline.batch import stopping
from pipeline.cli.arguments import build_parser
from pipeline.cluster.pool import DEFAULT_GPU_WORKERS
from pipeline.filesystem import faults
from pipeline.model import tagger
from pipeline.settings import Settings

ROOT = Path(__file__).parents[2]
CPU_ENV, GPU_ENV = "jobs/runtime-env.yaml", "jobs/runtime-env-gpu.yaml"
IMAGE_GIB = 40  # room for the system and the unpacked image
FP8_FAMILIES = {"g6", "g6e", "p5"}  # L4, L40S and H100: compute capability 8.9 or more


def text(name):
    return (ROOT / name).read_text()


def load(name):
    return list(yaml.safe_load_all(text(name)))[-1]


def requirements(lines):
    return {found.name: found for found in (Requirement(line) for line in lines if line and not line.startswith("#"))}


PROJECT = tomllib.loads(text("pyproject.toml"))["project"]
REQUIRED = requirements(text("requirements.txt").splitlines())
PINNED = requirements(text("constraints.txt").splitlines())
RAY = str(PINNED["ray"].specifier).removeprefix("==")


@pytest.fixture(autouse=True)
def in_the_repository(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


def pods():
    cluster = load("deploy/rayjob.yaml")["spec"]["rayClusterSpec"]
    return [group["template"]["spec"] for group in (cluster["headGroupSpec"], *cluster["workerGroupSpecs"])]


def test_the_cluster_passes_rays_schema():
    validate_config(prepare_config(load("cluster.yaml")))


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"idle_timeout_minuets": 5}, jsonschema.ValidationError),
        ({"auth_mode": "password"}, jsonschema.ValidationError),
        ({"head_node_type": "absent"}, ValueError),
    ],
)
def test_a_broken_cluster_does_not(change, error):
    with pytest.raises(error):
        validate_config(prepare_config(load("cluster.yaml") | change))


def test_a_cpu_head_has_spot_fp8_workers_that_scale_from_zero():
    config = prepare_config(load("cluster.yaml"))
    workers = config["available_node_types"]
    head = workers.pop(config["head_node_type"])
    assert head["resources"] == {"CPU": 8}
    assert "InstanceMarketOptions" not in head["node_config"]
    assert head["node_config"]["IamInstanceProfile"]
    assert min(config["max_workers"], sum(kind["max_workers"] for kind in workers.values())) >= DEFAULT_GPU_WORKERS
    for kind in workers.values():
        assert (kind["min_workers"], kind["resources"]["GPU"]) == (0, 1)
        assert kind["node_config"]["InstanceMarketOptions"]["MarketType"] == "spot"
        assert kind["node_config"]["InstanceType"].split(".")[0] in FP8_FAMILIES
        assert kind["node_config"]["IamInstanceProfile"]


def test_ray_makes_no_security_group_of_its_own():
    """It does for each type of node that names none, and always with SSH open to 0.0.0.0/0."""
    kinds = prepare_config(load("cluster.yaml"))["available_node_types"].values()
    assert [kind["node_config"].get("SecurityGroupIds") for kind in kinds] == [["SECURITY_GROUP"]] * 3
    assert "0.0.0.0/0" not in text("cluster.yaml") + text("docs/cluster.md")


def test_the_rayjob_has_the_same_workers():
    account, job = yaml.safe_load_all(text("deploy/rayjob.yaml"))
    cluster, (head, worker) = job["spec"]["rayClusterSpec"], pods()
    [group] = cluster["workerGroupSpecs"]
    assert cluster["enableInTreeAutoscaling"]
    assert (group["replicas"], group["minReplicas"], group["maxReplicas"]) == (0, 0, DEFAULT_GPU_WORKERS)
    assert worker["nodeSelector"] == {"eks.amazonaws.com/capacityType": "SPOT"}
    assert worker["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] == 1
    [term] = worker["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    kinds = load("cluster.yaml")["available_node_types"].values()
    assert set(term["matchExpressions"][0]["values"]) == {
        kind["node_config"]["InstanceType"] for kind in kinds if "GPU" in kind["resources"]
    }
    assert head["serviceAccountName"] == worker["serviceAccountName"] == account["metadata"]["name"]


def test_the_dashboard_is_private_and_asks_for_a_token():
    config, cluster = load("cluster.yaml"), load("deploy/rayjob.yaml")["spec"]["rayClusterSpec"]
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1].split()
    assert cluster["headGroupSpec"]["serviceType"] == "ClusterIP"
    assert config["auth_mode"] == cluster["authOptions"]["mode"] == "token"


def test_the_images_have_our_ray_and_python():
    docker, python = load("cluster.yaml")["docker"], "".join(re.findall(r"\d+", PROJECT["requires-python"])[:2])
    images = [docker["head_image"], docker["worker_image"]]
    assert images == [pod["containers"][0]["image"] for pod in pods()]
    assert {image.rpartition("-")[0] for image in images} == {f"rayproject/ray:{RAY}-py{python}"}
    assert load("deploy/rayjob.yaml")["spec"]["rayClusterSpec"]["rayVersion"] == RAY
    assert REQUIRED["ray"].specifier == PINNED["ray"].specifier
    assert re.findall(r"ray\[default\]==([\d.]+)", text("docs/cluster.md")) == [RAY]


def test_the_cpu_environment_is_our_requirements():
    assert requirements(RuntimeEnv(**load(CPU_ENV)).pip_config()["packages"]) == REQUIRED


def test_the_gpu_environment_adds_our_pins_and_vllm():
    wanted = REQUIRED | requirements(PROJECT["optional-dependencies"]["gpu"])
    listed = requirements(RuntimeEnv(**load(GPU_ENV)).pip_config()["packages"])
    assert {name: (found.extras, found.specifier) for name, found in listed.items()} == {
        name: (found.extras, PINNED.get(name, found).specifier) for name, found in wanted.items()
    }


def test_the_rayjob_installs_the_same():
    inline = RuntimeEnv(**yaml.safe_load(load("deploy/rayjob.yaml")["spec"]["runtimeEnvYAML"]))
    ours = RuntimeEnv(**load(GPU_ENV))
    assert all(inline[part] == ours[part] for part in ("pip", "config", "env_vars"))


@pytest.mark.parametrize("name", [CPU_ENV, GPU_ENV])
def test_a_stopped_job_may_wait_for_its_flow_and_then_for_the_store(name):
    assert int(load(name)["env_vars"]["RAY_JOB_STOP_WAIT_TIME_S"]) > stopping.PATIENCE + faults.PATIENCE


def allowed(policy):
    statements = json.loads(text(f"deploy/{policy}.json"))["Statement"]
    return {(action, place) for each in statements for action in each["Action"] for place in each["Resource"]}


def test_the_policies_cover_encrypted_buckets_and_only_the_head_writes():
    key = "arn:aws:kms:*:ACCOUNT:key/"
    assert {action for action, _ in allowed("read-policy")} == {"s3:ListBucket", "s3:GetObject", "kms:Decrypt"}
    assert ("kms:Decrypt", f"{key}IN_KEY") in allowed("read-policy")
    assert {("kms:Decrypt", f"{key}OUT_KEY"), ("kms:GenerateDataKey", f"{key}OUT_KEY")} < allowed("write-policy")
    assert {("s3:PutObject", "arn:aws:s3:::OUT/*"), ("s3:DeleteObject", "arn:aws:s3:::OUT/*")} < allowed("write-policy")


def test_each_kubernetes_node_has_the_disk_that_its_pod_asks_for():
    """The default disk of a node group is too small, and a group with no node is judged by its tags."""
    for pod, group in zip(pods(), load("deploy/nodegroups.yaml")["managedNodeGroups"], strict=True):
        wanted = int(pod["containers"][0]["resources"]["requests"]["ephemeral-storage"].removesuffix("Gi"))
        promised = group["tags"]["k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage"]
        assert wanted + IMAGE_GIB <= int(promised.removesuffix("Gi")) <= 0.9 * group["volumeSize"]
    [term] = pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    assert (group["instanceTypes"], group["spot"]) == (term["matchExpressions"][0]["values"], True)


@pytest.mark.parametrize("name", ["cluster.yaml", "deploy/rayjob.yaml"])
def test_a_job_may_take_longer_to_start_than_pip_takes(name):
    [seconds] = re.findall(r"RAY_JOB_START_TIMEOUT_SECONDS\D+(\d+)", text(name))
    assert int(seconds) > load(GPU_ENV)["config"]["setup_timeout_seconds"]


@pytest.mark.parametrize("name", [CPU_ENV, GPU_ENV])
def test_the_upload_keeps_the_tagger_and_drops_the_bulk(name):
    excluded = _get_excludes(ROOT, load(name)["excludes"])
    assert all(excluded(ROOT / folder / "file") for folder in (".git", ".tools", ".venv", "docs", "out", "tests"))
    needed = [ROOT / "jobs/extract.py", *(ROOT / "pipeline/model/default" / file for file in tagger.FILES)]
    assert not any(map(excluded, needed))


def test_the_serve_config_parses_and_stays_on_loopback():
    config = ServeDeploySchema.model_validate(load("deploy/serve.yaml"))
    [application] = config.applications
    assert (config.http_options.host, config.http_options.port) == ("127.0.0.1", 8000)
    assert (application.name, application.import_path) == ("recipe-measures", "pipeline.web.app:build")
    options = dict(application.args)
    del options["text_model"]
    assert options.pop("no_auth") is False
    assert Settings.of(**options) == Settings()


@pytest.mark.parametrize("name", ["cluster.yaml", "deploy/rayjob.yaml", "docs/cluster.md", CPU_ENV, GPU_ENV])
def test_each_documented_job_parses(name):
    commands = re.findall(r"(?:--runtime-env (\S+) -- )?python (jobs/\w+\.py) (.+)", text(name))
    assert commands
    for environment, script, rest in commands:
        assert (ROOT / script).is_file()
        arguments = build_parser().parse_args([Path(script).stem, *shlex.split(rest)])
        assert arguments.output.startswith("s3://")
        assert (arguments.device == "gpu") == any("vllm" in line for line in load(environment or GPU_ENV)["pip"])
