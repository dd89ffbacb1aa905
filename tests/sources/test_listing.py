import pytest

from pipeline import filesystem
from pipeline.errors import JobError, UsageError
from pipeline.sources.listing import list_inputs, read_list


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in/a.json", "in/b [1].json", "in/deep/c.json", "in/photo.png", "lists/near.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("{}")
    (tmp_path / "in/deep/loop").symlink_to(tmp_path / "in")
    (tmp_path / "lists/all.txt").write_text(f"\ufeffin/a.json\r\n\r\n{tmp_path}/in/deep/c.json\r\nnear.json\r\n")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["in"], ["a.json", "b [1].json", "c.json"]),
        (["in/*.json"], ["a.json", "b [1].json"]),
        (["in/b [1].json"], ["b [1].json"]),
        (["in/a.json", "in/", "./in/a.json"], ["a.json", "b [1].json", "c.json"]),
        (["@lists/all.txt"], ["a.json", "c.json", "near.json"]),
    ],
)
def test_inputs_name_each_file_once(names, expected):
    sources = list_inputs(names).sources.values()
    assert [filesystem.shown(source.uri).rpartition("/")[2] for source in sources] == expected
    assert not any(source.problem for source in sources)


@pytest.mark.parametrize(
    ("name", "hint"), [("lists/all.txt", "pass @"), ("@absent.txt", "not a file"), ("ftp://host/a", "not supported")]
)
def test_a_wrong_input_says_what_to_do(name, hint):
    with pytest.raises(UsageError, match=hint):
        list_inputs([name])


def test_a_pattern_that_matches_nothing_is_refused():
    with pytest.raises(JobError, match=r"\*\.jsn: no file matches"):
        list_inputs(["in", "in/*.jsn"])


def test_dots_after_a_link_lead_where_the_system_would_go(tmp_path):
    (tmp_path / "lists/link").symlink_to(tmp_path / "in/deep")
    assert list(list_inputs(["lists/link/../a.json"]).sources) == [filesystem.absolute("in/a.json")]


@pytest.mark.parametrize("names", [["lists/link", "in"], ["in", "lists/link"], ["in", "lists/link/0.json"]])
def test_a_file_with_two_names_is_read_once_under_its_real_one(tmp_path, names):
    (tmp_path / "lists/link").symlink_to(tmp_path / "in")
    (tmp_path / "in/0.json").symlink_to("a.json")
    expected = {filesystem.absolute(f"in/{name}") for name in ("a.json", "b [1].json", "deep/c.json")}
    assert set(list_inputs(names).sources) == expected


def test_a_hidden_folder_is_read_only_when_named(tmp_path):
    (tmp_path / "in/deep").rename(tmp_path / "in/.Trash")
    (tmp_path / "in/.Trash/loop").unlink()
    inputs = list_inputs(["in"])
    assert len(inputs.sources) == 2 and inputs.skipped[filesystem.absolute("in/.Trash")] == "a hidden folder"
    assert list(list_inputs(["in/.Trash"]).sources) == [filesystem.absolute("in/.Trash/c.json")]


def test_a_pattern_works_from_a_folder_with_brackets_in_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir((tmp_path / "in").rename(tmp_path / ".Recipes [2024]"))
    assert len(list_inputs(["*.json"]).sources) == 2


def test_a_listed_key_that_is_not_utf8_can_still_name_its_error_row(tmp_path):
    (tmp_path / "list").write_bytes("s3://kitchen/crème.json".encode("latin-1"))
    assert list(read_list("list")) == ["s3://kitchen/cr?me.json"]
