"""What every questionnaire reader builds: protocol-shaped questions, and notes on what was lost."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from studies.errors import InputError
from studies.formats import limits
from studies.translatable import gettext as _

Question = dict[str, Any]

WITH_CHOICES = ("likert", "single", "multiple", "ranking")
KINDS = (*WITH_CHOICES, "differential", "number", "slider", "short_text", "long_text")
# In the order in which a protocol file lists them.
DEFAULTS: Question = {
    **dict.fromkeys(("key", "kind", "heading", "text", "help"), ""),
    "required": True,
    "choices": [],
    **dict.fromkeys(("minimum", "maximum")),
    **dict.fromkeys(("low_label", "high_label"), ""),
    **dict.fromkeys(("allow_other", "allow_not_applicable", "shuffle_choices", "reverse"), False),
    **dict.fromkeys(("scale", "subscale", "show_if", "check"), ""),
    "accepted": [],
}
# Left among the points of a scale, such a choice would be scored as its highest.
NOT_APPLICABLE = re.compile(
    r"(\W*(n\.?/?a|not applicable|does(n.t| not) apply|(i )?do(n.t| not) know|no opinion"
    r"|can(.t|not) say|(i )?prefer not to (say|answer)|不适用|不知道)(\W+or)?)+(\W*| *[-–:(].*)",
    re.IGNORECASE,
)
LEADING_NUMBER = re.compile(r"[(\[]?([+-]?\d{1,3})(?![.,-]?\d)")
MINUS = str.maketrans("−–", "--")
NAME_CHARACTERS = 50


def identifier(text: str) -> str:
    """Letters, digits and underscores, short enough to take a suffix."""
    return re.sub(r"\W+", "_", text).strip("_")[:NAME_CHARACTERS]


def first_number(choices: Sequence[str]) -> int | None:
    """Where choices such as `0 Never`, `1`, `2 Often` start, if they count up in ones."""
    leading = [LEADING_NUMBER.match(choice.translate(MINUS)) for choice in choices]
    if len(leading) < 2 or not (leading[0] and leading[-1]):
        return None
    starts = {int(match[1]) - place for place, match in enumerate(leading) if match}
    return starts.pop() if len(starts) == 1 else None


@dataclass
class Conversion:
    """A questionnaire, and a note for each thing that was changed or left out on the way."""

    name: str
    intro: str = ""
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    agreement: Sequence[str] = field(default=(), repr=False)  # for Likert items with no choices
    keys: set[str] = field(default_factory=set, repr=False)

    @property
    def questionnaire(self) -> dict[str, Any]:
        """The questionnaire as a protocol file holds it."""
        name = identifier(self.name).lower() or "questionnaire"
        intro = {"intro": self.intro} if self.intro else {}
        return {"name": name, **intro, "questions": self.questions}

    def note(self, place: str, message: str) -> None:
        if (note := f"{place}: {message}") not in self.notes:
            self.notes.append(note)

    def add(self, question: Question) -> Question:
        """Append a question under a key of its own, leaving out what is at its default."""
        if max(len(self.questions), len(question.get("choices", ()))) >= limits.QUESTIONS:
            raise InputError(
                _(
                    "%(name)s: more than the limit of %(limit)s questions, or of choices "
                    "in one question. Split it."
                )
                % {"name": self.name, "limit": f"{limits.QUESTIONS:,}"}
            )
        stem = key = identifier(question.get("key", "")) or f"q{len(self.questions) + 1}"
        copies = 1
        while key.casefold() in self.keys:
            copies += 1
            key = f"{stem}_{copies}"
        self.keys.add(key.casefold())
        whole = {**DEFAULTS, **question, "key": key}
        from_one = first_number(whole["choices"]) in (None, 1)
        if whole["kind"] == "likert" and whole["minimum"] == 1 and from_one:
            whole["minimum"] = None
        self.questions.append({n: value for n, value in whole.items() if value != DEFAULTS[n]})
        return self.questions[-1]
