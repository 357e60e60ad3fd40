"""The stated limits on files. docs/files.md lists them."""

MB = 1_000_000

UPLOAD_BYTES = 2_000 * MB
UNPACKED_BYTES = 20_000 * MB
# Text packs to between a third and a fiftieth of its size; only filler packs far better.
UNPACKED_RATIO = 200
UNPACKED_ALWAYS_ALLOWED = 100 * MB
# A workbook is held in memory whole.
WORKBOOK_BYTES = 500 * MB
SHEET_CELLS = 20_000_000
# One line, table cell or document.
RECORD_CHARACTERS = 20 * MB
COLUMNS = 20_000
KEY_CHARACTERS = 255
# Lists and mappings inside one another, in JSON and YAML.
NESTING = 30

QUESTIONNAIRE_CHARACTERS = 20 * MB
QUESTIONS = 2_000
YAML_CHARACTERS = 2 * MB
# Counted with every alias written out.
YAML_VALUES = 200_000


def unpacked_limit(packed_bytes: int) -> int:
    """The most bytes that a compressed file of this size may unpack to."""
    return min(UNPACKED_BYTES, max(UNPACKED_ALWAYS_ALLOWED, packed_bytes * UNPACKED_RATIO))
