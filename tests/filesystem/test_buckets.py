"""What S3 and Google Cloud Storage do to a client, against SeaweedFS and an emulator."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline import filesystem
from pipeline.errors import JobError, OutageError, StorageError, UsageError
from pipeline.filesystem import buckets, faults
from pipeline.sources import fetch
from pipeline.sources.listing import NOT_FOUND, list_inputs
from pipeline.store import lease
from pipeline.store.lease import Lease
from tests.support.gate import Gate, Reply, fault
from tests.support.jobs import extract, leave_ray_out
from tests.support.processes import wait_for
from tests.support.servers import S3, Gcs, reaching

RECIPE = b'{"directions": ["Bake for 20 minutes."]}'
only_s3 = pytest.mark.parametrize("scheme", ["s3"])
only_gcs = pytest.mark.parametrize("scheme", ["gs"])
_folders = itertools.count()


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    server = S3(tmp_path_factory.mktemp("s3"))
    gate = Gate(server.port)
    yield gate, server.env | {"AWS_ENDPOINT_URL": gate.url}
    gate.close()
    server.tree.kill()


@pytest.fixture(scope="module")
def gs():
    with Gcs() as server:
        yield server.gate, server.env


@pytest.fixture(params=["s3", "gs"])
def scheme(request):
    return request.param


@pytest.fixture
def gate(request, scheme):
    gate, env = request.getfixturevalue(scheme)
    gate.reset()
    with reaching(env):
        yield gate


@pytest.fixture
def root(scheme, gate):
    return f"{scheme}://kitchen/{next(_folders)}"


def put(uri, content=RECIPE):
    filesystem.write(uri, content, "")
    return uri


def errors(*names):
    return [record.error for record in fetch.read_all(list_inputs(names).sources.values())]


def failing(times, reply, when=lambda request: True):
    left = iter(range(times))
    return lambda request, forward: reply(forward) if when(request) and next(left, None) is not None else forward()


def test_an_object_is_the_same_whether_listed_or_named_and_any_edit_shows(root):
    marks = set()
    for content in (b"Bake 20 minutes.", b"Bake 30 minutes."):
        uri = put(f"{root}/crème a+b%20#?.txt", content)
        (listed,) = filesystem.walk(root)
        assert listed == filesystem.stat(uri) and filesystem.read(uri) == content
        marks.add(listed.mark)
    assert len(marks) == 2 and filesystem.stat(root) is filesystem.stat(root.rpartition("/")[0]) is None
    for _ in range(2):
        filesystem.delete(uri)
    assert filesystem.walk(root) == []


def test_small_files_are_read_side_by_side_with_one_request_each(root, gate):
    sources = list_inputs([put(f"{root}/{number}.json") for number in range(16)]).sources.values()
    gate.reset()
    together = threading.Barrier(16, timeout=120)
    gate.rule = lambda request, forward: (together.wait(), forward())[1]
    assert [record.error for record in fetch.read_all(sources)] == [None] * 16
    assert len(gate.seen) == 16


def cut_off(forward):
    whole = forward()
    return Reply(whole.status, whole.body, whole.headers, cut_off=True)


@pytest.mark.parametrize("reply", [lambda _: fault(503), lambda _: fault(429), cut_off], ids=["503", "429", "cut"])
@pytest.mark.parametrize("streamed", [False, True])
def test_a_passing_fault_is_not_taken_for_a_bad_file(root, gate, monkeypatch, reply, streamed):
    uri = put(f"{root}/a.json")
    monkeypatch.setattr(fetch, "GROUP_BYTES", 0 if streamed else 1000)
    gate.rule = failing(2, reply, lambda request: request.is_download)
    assert errors(uri) == [None]
    assert sum(request.is_download for request in gate.seen) >= 3


def test_a_store_that_stays_down_ends_the_job(root, gate, monkeypatch):
    uri = put(f"{root}/a.json")
    monkeypatch.setattr(faults, "PATIENCE", 0.1)
    gate.rule = lambda request, forward: fault(503) if request.is_download else forward()
    with pytest.raises(OutageError, match="stayed out of reach: HTTP status 503"):
        errors(uri)


def test_a_long_listing_goes_on_from_the_page_that_failed_however_late(root, gate, monkeypatch):
    names = [put(f"{root}/{number}.json") for number in range(5)]
    monkeypatch.setattr(buckets, "PAGE", 2)
    gate.reset()
    now, clock = time.monotonic, [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now() + clock[0])

    def slow_and_throttled(request, forward):
        clock[0] += 600 * (len(gate.seen) <= 3)
        return fault(503, "SlowDown") if len(gate.seen) in (3, 4) else forward()

    gate.rule = slow_and_throttled
    assert [entry.uri for entry in filesystem.walk(root)] == names
    assert len(gate.seen) == 3 + 2


def test_a_pattern_lists_only_what_starts_as_it_does(root, gate):
    names = [put(f"{root}/{name}.json") for name in ("may-1", "may-2", "june-1")]
    assert list(list_inputs([f"{root}/may-*.json"]).sources) == names[:2]
    assert {"/may-" in request.query["prefix"] for request in gate.seen if request.is_listing} == {True}


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("scheme", "reply", "words"),
    [
        ("s3", fault(403, "InvalidObjectState"), "archived; restore it"),
        ("s3", fault(400, "KMS.DisabledException"), "400, KMS.DisabledException"),
        ("s3", fault(403, "AccessDenied"), "was refused"),
        ("gs", fault(400), "HTTP status 400"),
        ("gs", fault(403), "was refused"),
    ],
)
def test_an_object_that_no_retry_can_read_is_one_error_row(root, gate, monkeypatch, reply, words, streamed):
    names = [put(f"{root}/{name}") for name in ("a.json", "cold.txt", "z.json")]
    monkeypatch.setattr(fetch, "GROUP_BYTES", 0 if streamed else 1000)
    gate.rule = lambda request, forward: reply if request.is_download and "cold" in request.path else forward()
    before, cold, after = errors(*names)
    assert before is after is None and words in cold
    assert sum(request.is_download and "cold" in request.path for request in gate.seen) <= 3  # a peek, and the read


def test_an_object_that_is_replaced_meanwhile_is_never_a_mix_of_two(root, gate):
    uri, versions = f"{root}/a", [b"short", b"a longer one"]
    put(uri, versions[0])
    swaps = itertools.cycle(reversed(versions))

    def replace_after_each_look(request, forward):
        reply = forward()
        if not request.is_write:
            put(uri, next(swaps))
        return reply

    gate.rule = replace_after_each_look
    assert [filesystem.read(uri) for _ in versions] == versions
    with filesystem.open_stream(uri) as stream, pytest.raises(filesystem.ReplacedError, match="try again"):
        stream.read()


def test_a_large_object_is_written_and_read_in_few_requests(root, gate):
    content = bytes(range(256)) * 36_000  # Google's client uploads in parts from 8 MiB
    uri = put(f"{root}/large", content)
    gate.reset()
    with filesystem.open_stream(uri) as stream:
        assert stream.read(10) + stream.read() == content
    assert len(gate.seen) == 3


def limited_to(*folders):
    """As AWS treats a role with rights to some prefixes: even inside them, what is absent is refused."""

    def rule(request, forward):
        key = request.query.get("prefix", "") if request.is_listing else request.path
        key = key.removeprefix("/download").removeprefix("/storage/v1/b/kitchen/o/").removeprefix("/kitchen/")
        allowed = request.path.startswith("/upload") or key.startswith(tuple(f"{name}/" for name in folders))
        reply = forward() if allowed else None
        return reply if reply and (reply.status != 404 or request.method == "DELETE") else fault(403, "AccessDenied")

    return rule


def test_a_role_that_is_limited_to_its_prefixes_can_run_the_job(root, gate, monkeypatch):
    leave_ray_out(monkeypatch)
    put(f"{root}/in/a.json")
    put(f"{root}/private/b.json")
    folder = root.rpartition("/")[2]
    gate.reset()
    gate.rule = limited_to(f"{folder}/in", f"{folder}/out")
    assert extract(f"{root}/in", f"{root}/out")["added"] == 1
    assert not [request for request in gate.seen if request.path.endswith("/kitchen") and not request.is_listing]
    assert errors(f"{root}/in/*.json", f"{root}/in/absent.json") == [None, NOT_FOUND]
    with pytest.raises(StorageError, match=r"private.*was refused"):
        list_inputs([f"{root}/in", f"{root}/private"])


def test_a_list_of_files_needs_no_right_to_list(root, gate):
    names = put(f"{root}/list.txt", put(f"{root}/a.json").encode())
    gate.rule = lambda request, forward: fault(403, "AccessDenied") if request.is_listing else forward()
    assert errors(f"@{names}") == [None]


def test_a_missing_bucket_is_named(scheme, gate):
    for act in (lambda uri: list_inputs([uri]), lambda uri: Lease(uri, print).__enter__()):
        with pytest.raises(StorageError, match="The bucket pantry does not exist"):
            act(f"{scheme}://pantry/a")
    with pytest.raises(UsageError, match="names no bucket"):
        list_inputs([f"{scheme}:///a"])


@pytest.mark.parametrize(("scheme", "reply"), [("s3", fault(400, "ExpiredToken")), ("gs", fault(401))])
def test_credentials_that_expire_end_the_job_and_make_no_error_row(root, gate, reply):
    sources = list_inputs([put(f"{root}/a.json")]).sources.values()
    gate.rule = lambda request, forward: reply
    for act in (lambda: fetch.read_all(sources), lambda: filesystem.stat(f"{root}/a.json")):
        with pytest.raises(StorageError, match=r"wrong or have expired|no valid Google credentials"):
            act()


@only_gcs
def test_missing_google_credentials_are_one_sentence(root, monkeypatch):
    monkeypatch.delenv("STORAGE_EMULATOR_HOST")  # the file that GOOGLE_APPLICATION_CREDENTIALS names is absent
    with pytest.raises(StorageError, match="no valid Google credentials"):
        buckets.connect("gs")


@only_s3
def test_aws_region_signs_the_requests_and_a_bucket_elsewhere_is_followed(root, gate, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-3")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-2")
    gate.rule = failing(1, lambda _: Reply(301, headers={"x-amz-bucket-region": "eu-north-1", "content-length": 0}))
    assert filesystem.stat(f"{root}/a") is None
    assert [request.headers["Authorization"].split("/")[2] for request in gate.seen] == ["eu-west-3", "eu-north-1"]


@only_s3
@pytest.mark.parametrize(
    ("region", "host"), [("us-gov-west-1", "s3.us-gov-west-1.amazonaws.com"), ("cn-north-1", "amazonaws.com.cn")]
)
def test_aws_region_chooses_the_host(gate, monkeypatch, region, host):
    """Nothing is sent."""
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.setenv("AWS_REGION", region)
    assert buckets.connect("s3").client.meta.endpoint_url.endswith(host)


@only_s3
def test_a_lease_leaves_one_version_however_long_it_is_held(gate, monkeypatch):
    monkeypatch.setattr(lease, "LISTEN_SECONDS", 0.01)
    client = buckets.connect("s3").client
    client.create_bucket(Bucket="archive")
    client.put_bucket_versioning(Bucket="archive", VersioningConfiguration={"Status": "Enabled"})
    with Lease("s3://archive/out", print):
        rounds = len(gate.seen) + 20
        wait_for(lambda: len(gate.seen) > rounds)
    kept = client.list_object_versions(Bucket="archive")
    assert [[found["Key"] for found in kept[kind]] for kind in ("Versions", "DeleteMarkers")] == [["out/_lease"]] * 2


def test_a_live_holder_keeps_its_lease_from_newcomers_and_through_faults(root, gate, monkeypatch):
    monkeypatch.setattr(lease, "LISTEN_SECONDS", 0.01)
    monkeypatch.setattr(lease, "LAPSE_SECONDS", 600)
    with Lease(root, print) as holder, ThreadPoolExecutor() as threads:
        gate.rule = failing(3, lambda _: fault(503))
        for newcomer in [threads.submit(Lease(root, print).__enter__) for _ in range(3)]:
            assert "Another job is writing" in str(newcomer.exception())
        holder.check()
    assert filesystem.walk(root) == []


def test_a_newcomer_whose_write_is_put_off_gives_way_to_a_rival(root, gate):
    def rival_comes_first(forward):
        put(f"{root}/_lease", b"rival")
        return fault(429)

    gate.rule = failing(1, rival_comes_first, lambda request: request.is_write)
    with pytest.raises(JobError, match="Another job is writing"), Lease(root, print):
        pass
    assert filesystem.read(f"{root}/_lease") == b"rival"
