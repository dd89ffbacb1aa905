import pytest

from pipeline import filesystem
from pipeline.errors import JobError
from pipeline.store import lease
from pipeline.store.lease import Lease


def test_a_second_job_is_refused_while_the_first_answers(tmp_path):
    root = filesystem.absolute(str(tmp_path))
    with Lease(root, print) as first:
        with pytest.raises(JobError, match="Another job is writing"), Lease(root, print):
            pass
        first.check()
    assert list(tmp_path.iterdir()) == []


def test_a_silent_holder_is_replaced_and_may_write_no_more(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "LAPSE_SECONDS", 0.3)
    monkeypatch.setattr(lease, "LISTEN_SECONDS", 600)
    root = filesystem.absolute(str(tmp_path))
    with Lease(root, print) as frozen, Lease(root, print) as newcomer:
        newcomer.check()
        with pytest.raises(JobError, match="taken over"):
            frozen.check()


def test_only_our_own_drafts_are_cleared_away(tmp_path):
    for name in (".draft-notes.md", f".draft-{'a1' * 16}"):
        (tmp_path / name).touch()
    with Lease(filesystem.absolute(str(tmp_path)), print):
        pass
    assert [file.name for file in tmp_path.iterdir()] == [".draft-notes.md"]
