"""Turns one Qualtrics question into ours. A matrix or a form becomes several."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from studies.formats.html_text import title_and_text
from studies.formats.questions import NOT_APPLICABLE, Question
from studies.formats.text import quoted
from studies.translatable import gettext

Payload = dict[str, Any]
# What becomes of a question: each part is named by the id of its row, or "" if it has no rows.
Parts = Iterator[tuple[str, Question]]

MISSING_FROM = 50
MEDIA = re.compile(r"<(?:img|video|audio|iframe|embed|object)\b|<a\s[^<>]*href", re.IGNORECASE)


def mapping(value: Any) -> Payload:
    """Qualtrics writes a mapping as a list when it is empty or its keys count from 0."""
    if isinstance(value, list):
        return {str(position): entry for position, entry in enumerate(value)}
    if not isinstance(value, dict):
        return {}
    # Numbered entries come in the order of their numbers, however the file was saved.
    return dict(sorted(value.items(), key=lambda pair: int(pair[0]) if pair[0].isdigit() else -1))


def is_on(value: Any) -> bool:
    return str(value).lower() in ("true", "on", "1")


def _number(value: Any) -> float | None:
    if not re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", str(value)):
        return None
    return int(float(value)) if float(value).is_integer() else float(value)


class QualtricsQuestion:
    """A question's payload, and where to report what cannot be kept."""

    def __init__(self, payload: Payload, note: Callable[[str], None]) -> None:
        self.payload = payload
        self.note = note
        self.validation = mapping(mapping(payload.get("Validation")).get("Settings"))
        self.text = self.plain(payload.get("QuestionText"))
        self.shuffled = mapping(payload.get("Randomization")).get("Type", "None")

    def plain(self, html: Any) -> str:
        html = "" if html is None else str(html)
        if MEDIA.search(html):
            self.note(gettext("a picture, a recording or a link's address was left out."))
        if "${" in html:
            self.note(
                gettext("piped text, such as ${q://…}, is shown as it is written. Reword it.")
            )
        return title_and_text(html)[1].replace("\0", "")

    def entries(self, name: str) -> dict[str, Payload]:
        """`Choice`s (options, or the rows of a matrix) or `Answer`s (its columns), in order."""
        entries = mapping(self.payload.get(f"{name}s"))
        order = mapping(self.payload.get(f"{name}Order")).values() or entries
        return {str(key): mapping(entries[str(key)]) for key in order if str(key) in entries}

    def labels(self, name: str) -> dict[str, str]:
        """Each entry's label. One with no label is called by its position."""
        return {
            key: " ".join(self.plain(entry.get("Display")).split()) or str(position)
            for position, (key, entry) in enumerate(self.entries(name).items(), 1)
        }

    def parts(self) -> Parts:
        readers: dict[str, Callable[[], Parts]] = {
            "MC": self.choice,
            "RO": self.choice,
            "Matrix": self.matrix,
            "SBS": self.side_by_side,
            "TE": self.text_entry,
            "Slider": self.slider,
        }
        kind = self.payload.get("QuestionType")
        if kind not in readers:
            self.note(
                gettext("left out: there is no question like the Qualtrics type %(kind)s.")
                % {"kind": quoted(kind)}
            )
            return
        required = is_on(self.validation.get("ForceResponse"))
        for row, question in readers[kind]():
            if "choices" in question and len(question["choices"]) < 2:
                self.note(gettext("left out where it has fewer than two choices."))
            else:
                yield row, {**question, "required": required}
        self.note_unkept_settings()

    def note_unkept_settings(self) -> None:
        if self.validation.get("ForceResponse") == "RequestResponse":
            self.note(gettext("the reminder to answer was left out: the question is optional."))
        if (rule := self.validation.get("Type") or "None") != "None" and not self.is_number():
            self.note(gettext("its validation (%(rule)s) was left out.") % {"rule": rule})
        if self.shuffled != "None" and not self.shuffles_choices():
            self.note(
                gettext("its randomisation (%(shuffled)s) was left out.")
                % {"shuffled": self.shuffled}
            )
        for entry in [*self.entries("Choice").values(), *self.entries("Answer").values()]:
            label = quoted(self.plain(entry.get("Display")))
            if is_on(entry.get("ExclusiveAnswer")):
                self.note(
                    gettext("%(label)s no longer excludes the other choices.") % {"label": label}
                )
            if entry.get("DisplayLogic"):
                self.note(
                    gettext("the display logic of %(label)s was left out: it is always shown.")
                    % {"label": label}
                )
            if entry.get("Image"):
                self.note(gettext("the picture of %(label)s was left out.") % {"label": label})

    def shuffles_choices(self) -> bool:
        return self.shuffled == "All" and self.payload["QuestionType"] in ("MC", "RO")

    def is_number(self) -> bool:
        rule = self.validation.get("Type"), self.validation.get("ContentType")
        return self.payload["QuestionType"] == "TE" and rule == ("ContentType", "ValidNumber")

    def text_boxes(self) -> list[str]:
        return [key for key, c in self.entries("Choice").items() if is_on(c.get("TextEntry"))]

    def note_text_boxes(self, keys: list[str]) -> None:
        labels = self.labels("Choice")
        for key in keys:
            self.note(
                gettext("the text box beside %(label)s was left out.")
                % {"label": quoted(labels[key])}
            )

    def note_codes(self, keys: list[str], first: float = 1) -> None:
        codes = self.codes(keys)
        if codes != [first + step for step in range(len(keys))]:
            written = quoted(", ".join("none" if code is None else str(code) for code in codes))
            self.note(
                gettext("its codes (%(written)s) were left out: choices count up from %(first)s.")
                % {"written": written, "first": first}
            )

    def codes(self, keys: list[str]) -> list[float | None]:
        recoded = mapping(self.payload.get("RecodeValues"))
        return [_number(recoded.get(key, key)) for key in keys]

    def choice(self) -> Parts:
        labels, boxes = self.labels("Choice"), self.text_boxes()
        selector = str(self.payload.get("Selector"))
        if selector == "NPS":
            yield "", {"kind": "likert", "text": self.text, **self.points(labels), "minimum": 0}
            if self.payload.get("ColumnLabels"):
                self.note(gettext("the labels at the ends of its scale were left out."))
            return
        kind = "multiple" if selector.startswith("M") else "single"
        kind = "ranking" if self.payload["QuestionType"] == "RO" else kind
        has_other = kind != "ranking" and len(labels) > 2 and boxes[-1:] == list(labels)[-1:]
        if has_other:
            self.note(
                gettext('%(labels)s became the choice "Other".')
                % {"labels": quoted(labels.pop(boxes.pop()))}
            )
        self.note_text_boxes(boxes)
        if self.payload.get("RecodeValues"):
            self.note_codes(list(labels))
        question = {"kind": kind, "text": self.text, "choices": list(labels.values())}
        yield "", {**question, "allow_other": has_other, "shuffle_choices": self.shuffles_choices()}

    def coded_as_missing(self, keys: list[str]) -> list[str]:
        """Choices whose recode values, such as 99 or -1, stand apart from a run of the others."""
        if not self.payload.get("RecodeValues"):
            return []
        codes = dict(zip(keys, self.codes(keys), strict=True))
        odd = [
            key
            for key, code in codes.items()
            if code is None
            or abs(code) >= MISSING_FROM
            or ((code <= 0 or code == 9) and {code - 1, code + 1}.isdisjoint(codes.values()))
            # A 0 after the highest point is no point below the lowest.
            or (code == 0 and key == keys[-1] and codes[keys[0]] == 1)
        ]
        rest = sorted(code or 0 for key, code in codes.items() if key not in odd)
        is_run = len(rest) > len(odd) and all(b - a == 1 for a, b in pairwise(rest))
        return odd if is_run else []

    def points(self, labels: dict[str, str]) -> Question:
        """A Likert scale, without the choices that must not be scored."""
        analysed = mapping(self.payload.get("AnalyzeChoices"))
        keys, missing = [], self.coded_as_missing(list(labels))
        for key, label in labels.items():
            if analysed.get(key) == "No" or key in missing or NOT_APPLICABLE.fullmatch(label):
                self.note(
                    gettext('%(label)s became "not applicable", which is not scored.')
                    % {"label": quoted(label)}
                )
            else:
                keys.append(key)
        codes = self.codes(keys)
        start = codes[0] if codes and self.payload.get("RecodeValues") else None
        counts_up = isinstance(start, int) and codes == list(range(start, start + len(keys)))
        first = start if counts_up and start is not None else 1
        if self.payload.get("RecodeValues"):
            self.note_codes(keys, first)
        return {
            "choices": [labels[key] for key in keys],
            "minimum": first,
            "allow_not_applicable": len(keys) < len(labels),
        }

    def rows(self, question: Callable[[str], Question]) -> Parts:
        """One question for each row, under the stem."""
        self.note_text_boxes(self.text_boxes())
        for position, (row, label) in enumerate(self.labels("Choice").items()):
            yield row, {"heading": "" if position else self.text, "text": label, **question(label)}

    def matrix(self) -> Parts:
        columns = self.labels("Answer")
        selector = self.payload.get("Selector")
        shape: Question
        if selector == "TE":
            self.note(gettext("each cell of the grid became a question of its own."))
            for row, question in self.rows(lambda _: {"kind": self.text_kind()}):
                for position, (column, label) in enumerate(columns.items()):
                    cell = {"text": f"{question['text'].rstrip(':')}: {label}"}
                    yield f"{row}_{column}", question | cell | ({"heading": ""} if position else {})
            return
        if selector == "Bipolar":
            self.note_codes(list(columns))
            shape = {"kind": "differential", "minimum": 1, "maximum": len(columns)}
            if any(not label.isdigit() for label in columns.values()):
                self.note(gettext("the labels between its poles were left out."))
            yield from self.rows(lambda label: shape | _poles(label))
            return
        if selector not in ("Likert", "DL"):
            self.note(
                gettext("left out: there is no matrix like the Qualtrics type %(selector)s.")
                % {"selector": quoted(selector)}
            )
            return
        if self.payload.get("SubSelector") == "MultipleAnswer":
            self.note_codes(list(columns))
            shape = {"kind": "multiple", "choices": list(columns.values())}
        else:
            shape = {"kind": "likert", **self.points(columns)}
        if self.payload.get("SubSelector") == "DND":
            self.note(gettext("drag and drop became a matrix with one answer a row."))
        yield from self.rows(lambda _: shape)

    def side_by_side(self) -> Parts:
        self.note(gettext("its side-by-side columns now follow one another."))
        self.note_text_boxes(self.text_boxes())
        rows = {name: self.payload.get(name) for name in ("Choices", "ChoiceOrder")}
        for column, payload in mapping(self.payload.get("AdditionalQuestions")).items():
            side = QualtricsQuestion({**payload, **rows, "QuestionType": "Matrix"}, self.note)
            side.text = f"{self.text}\n\n{side.text}".strip()
            yield from ((f"{column}_{row}", question) for row, question in side.parts())

    def text_kind(self) -> str:
        styles = {self.payload.get("Selector"), self.payload.get("SubSelector")}
        return "long_text" if styles & {"ML", "ESTB", "Essay"} else "short_text"

    def text_entry(self) -> Parts:
        shape: Question = {"kind": self.text_kind()}
        if self.is_number():
            bounds = mapping(self.validation.get("ValidNumber"))
            low, high = _number(bounds.get("Min")), _number(bounds.get("Max"))
            shape = {"kind": "number", "minimum": low, "maximum": high}
            if _number(bounds.get("NumDecimals")) is not None:
                self.note(gettext("its limit on decimals was left out."))
        if self.payload.get("Selector") != "FORM":
            yield "", {"text": self.text, **shape}
            return
        for position, (row, label) in enumerate(self.labels("Choice").items()):
            yield row, {"heading": "" if position else self.text, "text": label, **shape}

    def slider(self) -> Parts:
        settings = mapping(self.payload.get("Configuration"))
        labels = [
            self.plain(e.get("Display")) for e in mapping(self.payload.get("Labels")).values()
        ]
        shape = {
            "kind": "slider",
            "minimum": _number(settings.get("CSSliderMin")),
            "maximum": _number(settings.get("CSSliderMax")),
            "allow_not_applicable": is_on(settings.get("NotApplicable")),
        }
        if self.payload.get("Selector") == "STAR":
            self.note(gettext("its stars became a slider."))
            shape |= {"minimum": 0, "maximum": _number(settings.get("StarCount")) or 5}
        if len(labels) > 1:
            shape |= {"low_label": labels[0], "high_label": labels[-1]}
        if len(labels) not in (0, 2):
            self.note(gettext("the labels between its ends were left out."))
        if is_on(settings.get("CustomStart")) or is_on(settings.get("SnapToGrid")):
            self.note(gettext("its starting position or grid was left out."))
        if _number(settings.get("NumDecimals")):
            self.note(gettext("its decimals were left out: the slider moves in whole steps."))
        rows = self.entries("Choice")
        if len(rows) == 1 and not self.plain(next(iter(rows.values())).get("Display")):
            yield next(iter(rows)), {"text": self.text, **shape}
        else:
            yield from self.rows(lambda _: shape)


def _poles(label: str) -> Question:
    low, _, high = (part.strip() for part in label.partition(":"))
    return {"text": f"{low} – {high}".strip(" –"), "low_label": low, "high_label": high}
