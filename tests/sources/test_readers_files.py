import bz2
import gzip
import io
import json
import lzma
import random

import pytest

from pipeline.errors import StorageError
from pipeline.records import ReadOptions
from pipeline.sources import is_ignored, looks_like_list, read_records
from tests.support.readers import (
    LINE,
    RECIPE,
    STEPS,
    assert_outcomes,
    outcomes,
    parquet,
    read,
    tarred,
    workbook,
    zipped,
    zstd,
)

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40)


def page(*blocks):
    scripts = "".join(f"<SCRIPT id=x type='application/ld+json'>{block}</SCRIPT>\n" for block in blocks)
    return f"<!DOCTYPE html>\n<html><head><script>let a = 1 < 2</script>{scripts}</head><body>Hi</body></html>"


LD = json.dumps({"@type": "Recipe", "recipeInstructions": STEPS})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (page('{"@type": "WebSite"}', "{oops", LD), ["ok"]),
        (page(LD, f"//<![CDATA[\n{LD}\n//]]>"), ["ok"]),
        (page(LD[:-3]), ["JSON-LD is broken at line 2"]),
    ],
)
def test_pages(text, expected):
    assert_outcomes(read(text, "saved"), expected)


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("photo", PNG, "binary"),
        ("README.md", "[![badge](x)](y)\n# Our recipes\n", "not a recipe file"),
        ("index.html", page('{"@type": "WebSite", "name": "x"}'), "no schema.org Recipe"),
        ("package.json", '{"name": "app", "version": "1.0", "scripts": {"test": "x"}}', "'version'"),
        ("schema.json", '{"$schema": "x", "title": "Config"}', "not a recipe"),
        ("tags.json", '["quick", "vegan"]', "no recipe"),
        ("config.yaml", "debug: true\n", "not a recipe file"),
        ("photos.zip", zipped(("a.png", PNG)), "no recipe file"),
        ("book.xlsx", zipped(("[Content_Types].xml", "<x/>")), "as CSV"),
        ("batch.txt", "/in/a.json\ns3://bucket/b.json\n", "@FILE"),
    ],
)
def test_other_files_are_skipped_unless_named(name, data, why):
    assert read(data, name) == []
    (record,) = read(data, name, named=True)
    assert record.record is None
    assert why in record.error


def test_prose_is_a_recipe_only_when_named():
    text = "\n\n".join(STEPS)
    assert read(text, "tart.txt") == []
    assert outcomes(read(text, "tart.md", named=True)) == ["ok"]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (b"/in/a.json\r\n\r\n# more\r\nMy Recipes/b c.json\r\n", True),
        ("gs://bucket/a\n./b\nrecipes/*\nC:\\in\\c".encode("utf-16"), True),
        (b"recipes/a.json\n" * 30 + b"reci", True),
        (b"/in/a.json\nBoil the water.\n", False),
        (b"1/2 cup of milk\n", False),
        (b'{"url": "http://x.test/a.json"}', False),
        (b"", False),
    ],
)
def test_looks_like_list(head, expected):
    assert looks_like_list(head) is expected


def test_is_ignored():
    ignored = ["a/b.JPG", "a.mp4", ".DS_Store", "x/__MACOSX/a.json", "x/._a.json", "README.md", "~$a.csv", "_SUCCESS"]
    ignored += [".Trash/a.json", "x/.config/a.json"]
    opened = ["a.json", "a.jsonl.gz", "a.jpg.json", "readme-cake.json", "download", "../a.csv", "a.paprikarecipes"]
    assert [path for path in ignored + opened if is_ignored(path)] == ignored


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, bz2.compress, zstd])
def test_compressed_files(pack):
    records = read(pack(f"{LINE}\n{LINE}\n".encode()), "all.jsonl.gz")
    assert [(record.id, record.steps) for record in records] == [("all#0", STEPS), ("all#1", STEPS)]


def test_members_have_unique_keys():
    data = zipped(
        ("Tart/recipe.json", LINE),
        ("__MACOSX/Tart/._recipe.json", b"\0\5"),
        ("notes.txt", "Buy milk."),
        *[("a.json", LINE)] * 2,
        ("a.json~2", LINE),
        ("bad.json", "{"),
        ("7.zip", zipped(("recipe.json", LINE))),
        ("7.zip!recipe.json", LINE),
        ("p.paprikarecipe", gzip.compress(LINE.encode())),
    )
    assert [(r.source_uri.removeprefix("file:///in/x.zip!"), r.record, r.id) for r in read(data, "x.zip")] == [
        ("Tart/recipe.json", 0, "Tart"),
        ("a.json", 0, "a"),
        ("a.json~2", 0, "a"),
        ("a.json~2~2", 0, "a"),
        ("bad.json", None, "bad"),
        ("7.zip!recipe.json", 0, "7"),
        ("7.zip!recipe.json~2", 0, "7.zip!recipe"),
        ("p.paprikarecipe", 0, "p"),
    ]


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:xz"])
def test_tar(mode):
    records = read(tarred(("./in/a.json", LINE), ("in/b\udcff.json", LINE), mode=mode), "x")
    assert [record.source_uri for record in records] == ["file:///in/x!in/a.json", "file:///in/x!in/b\ufffd.json"]
    assert outcomes(records) == ["ok", "ok"]


def test_cut_off_archives_say_so():
    assert_outcomes(read(zipped(("a.json", LINE))[:-30], "x.zip"), ["damaged or cut off"])
    assert_outcomes(read(tarred(("a.json", LINE), ("b.json", LINE))[:1100], "x.tar"), ["ok", "damaged or cut off"])
    assert "cut off" in outcomes(read(zstd(f"{LINE}\n".encode() * 3000)[:-5], "a.jsonl.zst"))[-1]
    *good, last = outcomes(read(gzip.compress(f"{LINE}\n".encode() * 3000)[:-30], "a.jsonl.gz"))
    assert set(good) == {"ok"}
    assert "cut off" in last


@pytest.mark.parametrize(
    ("name", "data", "field", "expected"),
    [
        ("a.txt", " <b>One</b> &amp;\r\n\n[two]\n", None, [" <b>One</b> &amp;", "[two]"]),
        ("a.txt", "Hi\nList the title, steps, yield\nBye", None, ["Hi", "List the title, steps, yield", "Bye"]),
        ("a.txt", "title, steps, text\nBye", None, ["title, steps, text", "Bye"]),
        ("a.txt", "id\ttext\n1\ta, b\n", None, ["a, b"]),
        ("a.txt", "id,body\n1,a\n", "body", ["a"]),
        ("a.jsonl", '"a"\n{"Prompt": "b"}\n{"message": "c", "title": "x"}', None, ["a", "b", "c"]),
        ("a.json", ["a", {"text": "b"}], None, ["a", "b"]),
        ("a.json", '"a"', None, ["a"]),
        ("a.json", {**RECIPE, "ingredients": ["egg"]}, None, ["\n".join(["Crème tart", "egg", *STEPS])]),
        ("a.json", [{"BODY": "a", "text": "x"}, {"body": 12}], "Body", ["a", "12"]),
        ("a.csv", 'id,Body\n1,"a, b"\n', "body", ["a, b"]),
        ("a.parquet", parquet([{"text": "a"}]), None, ["a"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_texts(name, data, field, expected):
    assert [record.text for record in read(data, name, wants_text=True, text_field=field)] == expected


@pytest.mark.parametrize(("name", "data"), [("a.json", RECIPE), ("a.jsonl", '{"a": 1}'), ("a.csv", "id,text\n1,a\n")])
def test_a_missing_text_field_is_named(name, data):
    assert_outcomes(read(data, name, wants_text=True, text_field="body"), ["'body'"])


def samples(count):
    seeded = random.Random(1)
    rows = [{"id": seeded.randbytes(40).hex(), "directions": "Boil."} for _ in range(count)]
    lines = "\n".join(map(json.dumps, rows))
    return {
        "a.jsonl": lines.encode(),
        "a.json": json.dumps({"recipes": rows}, indent=1).encode(),
        "b.json": json.dumps(rows).encode(),
        "a.csv": ("id,steps\n" + "".join(f'{row["id"]},"Boil."\n' for row in rows)).encode(),
        "a.html": page(json.dumps(rows)).encode(),
        "a.jsonl.gz": gzip.compress(lines.encode()),
        "a.zip": zipped(("b.zip", zipped(("a.jsonl", lines))), ("a.jsonl", lines)),
        "a.tar.xz": lzma.compress(tarred(("a.jsonl", lines)), preset=0),
        "a.parquet": parquet(rows),
        "a.jsonl.zst": zstd(lines.encode()),
        "a.xlsx": workbook([["id", "steps"], *(list(row.values()) for row in rows)]),
        "a.yaml": "".join(f"- id: {row['id']}\n  steps: [Boil.]\n" for row in rows).encode(),
        "a.xml": b"<all>%b</all>" % (b"<recipe><title>Tea</title><step>Boil.</step></recipe>" * count),
    }


class Failing(io.BytesIO):
    """Fails once, so that a reader which swallowed the fault would carry on."""

    def __init__(self, data, fail_at):
        super().__init__(data)
        self.reads, self.fail_at = 0, fail_at

    def read(self, size=-1):
        self.reads += 1
        if self.reads == self.fail_at:
            raise StorageError("The store is out of reach.")
        return super().read(size)


def test_a_storage_error_always_comes_through():
    for name, data in samples(2000).items():
        sound = Failing(data, fail_at=None)
        assert not any(record.error for record in read_records(sound, name, ReadOptions()))
        assert not sound.closed
        for fail_at in {1, 2, 3, sound.reads // 2, sound.reads} & set(range(1, sound.reads + 1)):
            with pytest.raises(StorageError):
                list(read_records(Failing(data, fail_at), name, ReadOptions()))


@pytest.mark.parametrize("wants_text", [False, True])
def test_damaged_bytes_never_raise(wants_text):
    seeded = random.Random(2)
    for name, data in samples(3).items():
        for _ in range(100):
            damaged = bytearray(data)
            for _ in range(seeded.randint(1, 4)):
                at = seeded.randrange(len(damaged))
                damaged[at : at + seeded.choice([0, 1, 1, 9])] = seeded.choice(
                    [b'"', b"[", b"}", b"\n", b"\0", b"\xff"]
                )
            records = read(bytes(damaged), name, named=True, wants_text=wants_text)
            assert 0 < len(records) == len({(record.source_uri, record.record) for record in records})
