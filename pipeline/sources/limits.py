"""Every limit on input. Each is far above any real recipe, and docs/inputs.md lists them."""

MIB = 1 << 20

RECORD_SIZE = 32 * MIB  # characters of one stored record; a Paprika recipe embeds its photos
TEXT_SIZE = 2_000_000  # characters in one recipe's steps, or in one text
STEPS = 10_000
LINES = 50_000  # of one recipe in plain text or Markdown
COLUMNS = 1_000  # of a sheet; those beyond are not looked at
REPAIR_SIZE = 500_000  # characters of broken JSON that are worth mending
NESTING = 100  # lists, objects or elements inside one another, in JSON, YAML or XML
HTML_NESTING = 1_000
HTML_ATTRIBUTES = 1_000  # of one tag
TOML_SIZE = 20_000  # characters of front matter
SHEET_TAGS = 1_000_000  # XML tags that a workbook's reader holds at once: those of a row, or of all the styles
BLANK_LINES = 2_000_000  # in a row; a spreadsheet can save about half as many
STRAY_ELEMENTS = 10_000  # elements of a JSON array that may come before its first recipe

ARCHIVE_DEPTH = 5  # archives and compressed files inside one another
ARCHIVE_MEMBERS = 1_000_000
# Recipe text shrinks about five times. Anything may unpack to UNPACK_RATIO times its size, or to its floor if larger.
UNPACK_RATIO = 100
MEMBER_FLOOR = 256 * MIB  # one compressed file or member
ARCHIVE_FLOOR = 1024 * MIB  # all that one input file unpacks to, at every depth


def record_too_large() -> str:
    return f"the record is larger than the limit of {RECORD_SIZE / MIB:g} MiB"


def nested_too_deep() -> str:
    return f"the data is nested deeper than the limit of {NESTING} levels"
