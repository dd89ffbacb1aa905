import pytest

from pipeline import filesystem
from pipeline.errors import UsageError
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


def test_a_folder_that_could_not_be_listed_in_full_deletes_nothing(tmp_path):
    gone = filesystem.absolute("in/gone.json")
    assert list_inputs(["in"]).is_gone(gone)
    (tmp_path / "in/mount").symlink_to(tmp_path / "unplugged")
    assert not list_inputs(["in"]).is_gone(gone)


def test_a_pattern_works_from_a_folder_with_brackets_in_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir((tmp_path / "in").rename(tmp_path / ".Recipes [2024]"))
    assert len(list_inputs(["*.json"]).sources) == 2


def test_a_listed_key_that_is_not_utf8_can_still_name_its_error_row(tmp_path):
    (tmp_path / "list").write_bytes("s3://kitchen/crème.json".encode("latin-1"))
    assert read_list("list") == ["s3://kitchen/cr?me.json"]
