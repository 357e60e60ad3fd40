"""YAML as plain data that remembers its lines, and plain data as YAML that a person can read."""

import io
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from studies.errors import InputError
from studies.formats import limits
from studies.formats.text import line_error, quoted
from studies.translatable import gettext as _

WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
NUMBER = re.compile(r"-?[0-9]{1,18}(?P<fraction>\.[0-9]+|(?:\.[0-9]+)?e[+-][0-9]+)?")
NUMBER_SIGN = re.compile(" #[0-9]")
THOUSANDS = re.compile("(?<=[0-9]),[0-9]{3}(?![0-9])")
NEEDS_ESCAPES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class YamlDict(dict[str, Any]):
    """A mapping that knows the line on which it starts, and the line of each key."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}


class YamlList(list[Any]):
    """A list that knows the line on which it starts, and the line of each entry."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[int, int] = {}


def line_of(container: object, key: str | int | None = None) -> int:
    """The line of `container[key]`, or of the container if it has no such key."""
    return getattr(container, "lines", {}).get(key, getattr(container, "line", 1))


def load_yaml(text: str, name: str) -> Any:
    """Dicts, lists, text, numbers, booleans and None; `name` is the file's name, for messages.

    Keys are always text. A value is a number only if it would be written back the same, so
    `007`, `1.10`, `No` and dates stay text. An alias shares its anchor's object.
    """
    if len(text) > limits.YAML_CHARACTERS:
        raise InputError(
            _("%(name)s: longer than the limit of %(limit)s characters. Shorten it.")
            % {"name": name, "limit": f"{limits.YAML_CHARACTERS:,}"}
        )
    try:
        return _Builder(text, name).document()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        start = (
            _(" from line %(line)s") % {"line": error.context_mark.line + 1}
            if error.context_mark
            else ""
        )
        cause = f"{error.context}{start}, {error.problem}" if error.context else error.problem
        raise line_error(
            name,
            mark.line + 1,
            _(
                "this is not valid YAML (%(cause)s). Indent with spaces, and put "
                "quotation marks around text that holds a colon or starts with a symbol."
            )
            % {"cause": cause},
        ) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise line_error(name, line, _("there is a control character. Remove it.")) from None
    except (AssertionError, ValueError, OverflowError):
        raise InputError(
            _("%(name)s: there is an unknown %%YAML version or \\U escape. Remove it.")
            % {"name": name}
        ) from None


class _Builder:
    """Builds values from the parser's events, so that a limit stops the parse at once."""

    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.stream = YAML(typ="safe", pure=True).parse(text)
        self.name = name
        self.values = 0
        self.characters = 0
        self.deepest = 0
        self.anchors: dict[str, tuple[Any, int, int, int]] = {}

    def refuse(self, event: Any, problem: str) -> InputError:
        return line_error(self.name, event.start_mark.line + 1, problem)

    def document(self) -> Any:
        content = None
        for event in self.stream:
            if isinstance(event, events.NodeEvent):
                value = self.value(event, 0)
                if content is None:
                    content = value
                elif value is not None:
                    raise self.refuse(event, _("a second document starts here. Remove the `---`."))
        return content

    def count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > limits.NESTING:
            problem = _("this is nested more than %(limit)s deep, the limit. Flatten it.") % {
                "limit": limits.NESTING
            }
            raise self.refuse(event, problem)
        if self.values > limits.YAML_VALUES or self.characters > limits.YAML_CHARACTERS:
            raise self.refuse(
                event,
                _(
                    "with its aliases written out, the file passes the limit of %(limit)s "
                    "values or %(other_limit)s characters. Shorten it."
                )
                % {
                    "limit": f"{limits.YAML_VALUES:,}",
                    "other_limit": f"{limits.YAML_CHARACTERS:,}",
                },
            )

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                problem = _(
                    "nothing above is named &%(anchor)s. Quote text that starts with *."
                ) % {"anchor": event.anchor}
                raise self.refuse(event, problem)
            value, values, characters, height = self.anchors[event.anchor]
            self.count(event, values, characters, depth + height)
            return value
        if event.tag is not None:
            raise self.refuse(event, _("tags are not allowed. Quote text that starts with !."))
        values, characters, deepest = self.values, self.characters, self.deepest
        self.deepest = 0
        self.count(event, 1, len(getattr(event, "value", "")), depth)
        if isinstance(event, events.ScalarEvent):
            value = self.scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            value = YamlList(event.start_mark.line + 1)
            for entry in self.entries():
                value.lines[len(value)] = entry.start_mark.line + 1
                value.append(self.value(entry, depth + 1))
        else:
            value = self.mapping(event, depth)
        if event.anchor:
            size = (self.values - values, self.characters - characters, self.deepest - depth)
            self.anchors[event.anchor] = (value, *size)
        self.deepest = max(self.deepest, deepest)
        return value

    def entries(self) -> Iterator[Any]:
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            yield event

    def scalar(self, event: Any) -> Any:
        # Escapes can spell what no database stores: NUL, or half of a surrogate pair.
        if re.search(r"[\x00\ud800-\udfff]", event.value):
            raise self.refuse(
                event, _("an escape here is no character. Type the character itself.")
            )
        if event.style:
            return event.value
        self.refuse_cut(event)
        if match := NUMBER.fullmatch(event.value):
            number = float(event.value) if match["fraction"] else int(event.value)
            return number if str(number) == event.value else event.value
        return WORDS.get(event.value.lower(), event.value)

    def refuse_cut(self, event: Any) -> None:
        """Valid YAML, but hardly what was meant: `result #1` and `[Under $10,000, More]`."""
        end = event.end_mark.index
        if NUMBER_SIGN.match(self.text, end) and event.value and not NUMBER.fullmatch(event.value):
            problem = _(
                "the text after # would be lost as a comment. Put the whole text in quotation "
                "marks or, if it is a comment, a space after the #."
            )
            raise self.refuse(event, problem)
        around = self.text[max(end - 80, 0) : end].rpartition("\n")[2]
        around += self.text[end : end + 80].partition("\n")[0]
        if THOUSANDS.match(self.text, end) and ", " in around:
            problem = _(
                "a comma inside a number would split this entry in two. Put the entry in "
                "quotation marks or, if they are two, a space after the comma."
            )
            raise self.refuse(event, problem)

    def mapping(self, event: Any, depth: int) -> YamlDict:
        mapping = YamlDict(event.start_mark.line + 1)
        for key in self.entries():
            if not isinstance(key, events.ScalarEvent):
                raise self.refuse(key, _("a key must be text. Quote text that starts with { or [."))
            self.value(key, depth + 1)
            if key.value in mapping:
                problem = _("%(value)s is also set on line %(line)s.") % {
                    "value": quoted(key.value),
                    "line": mapping.lines[key.value],
                }
                raise self.refuse(key, _("%(problem)s Keep one.") % {"problem": problem})
            mapping.lines[key.value] = key.start_mark.line + 1
            mapping[key.value] = self.value(next(self.stream), depth + 1)
        merged = mapping.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, YamlDict):
                raise self.refuse(event, _("`<<` must name a mapping, as in `<<: *defaults`."))
            for name in [name for name in other if name not in mapping]:
                mapping[name], mapping.lines[name] = other[name], other.lines[name]
        return mapping


def dump_yaml(content: Any) -> str:
    """YAML that `load_yaml` reads back as the same data, with keys in the order given."""
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    # Folded lines make noisy differences between revisions.
    yaml.width = limits.YAML_CHARACTERS
    output = io.StringIO()
    yaml.dump(_styled(content), output)
    return output.getvalue()


def _styled(value: Any) -> Any:
    """A copy, so that no object is shared and no alias is written."""
    if isinstance(value, dict):
        return {key: _styled(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_styled(entry) for entry in value]
    if not isinstance(value, str):
        return value
    text = "".join(value)  # An enumeration's member becomes its text.
    if "\n" in text and text == text.lstrip() and not NEEDS_ESCAPES.search(text):
        return LiteralScalarString(text)
    # Other programs read a bare yes or no as a boolean.
    is_word = text.lower() in (*WORDS, "yes", "no", "on", "off")
    needs_quotes = is_word or "\n" in text or NEEDS_ESCAPES.search(text)
    return DoubleQuotedScalarString(text) if needs_quotes else text
