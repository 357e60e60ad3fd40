"""A pilot's design can change, but not so that what was answered comes to mean something else."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from studies.errors import InputError
from studies.models import Answer, Event, Participant, Question, Study


class Meanings(NamedTuple):
    marks: str
    # The questions that were answered.
    questions: list[Question]


def meanings_in(study: Study) -> Meanings | None:
    """None if there is no pilot data, or if launch has locked the design anyway."""
    pilots = study.participants.filter(kind=Participant.Kind.PILOT)
    if study.launched or not pilots.exists():
        return None
    answered = Answer.objects.filter(participant__in=pilots).values("question")
    marked = Event.objects.filter(participant__in=pilots, kind=Event.Kind.MARK).exists()
    return Meanings(study.marks if marked else "", list(Question.objects.filter(pk__in=answered)))


def refuse_new_meanings(study: Study, before: Meanings | None) -> None:
    if before is None:
        return
    now = Question.objects.in_bulk([question.pk for question in before.questions])
    changed = [str(old) for old in before.questions if not _reads_the_same(old, now[old.pk])]
    if before.marks not in ("", study.marks):
        changed.append(str(Study._meta.get_field("marks").verbose_name))
    if changed:
        raise InputError(
            _(
                "This would change the meaning of the pilot's data for “%s”. Erase the pilot's "
                "data on the Overview first, or clone the study."
            )
            % changed[0]
        )


def _reads_the_same(old: Question, new: Question) -> bool:
    """Answers are stored by position, so a choice may be reworded, or added at the end."""
    if old.kind != new.kind:
        return False
    if old.kind == Question.Kind.NUMBER:
        return True
    open_ended = old.kind in (Question.Kind.SINGLE, Question.Kind.MULTIPLE)
    if len(new.choices) < len(old.choices) or (old.bounds != new.bounds and not open_ended):
        return False
    if old.kind == Question.Kind.RANKING and len(new.choices) != len(old.choices):
        return False
    was, now = ([label.casefold() for label in question.choices] for question in (old, new))
    return not any(a != b and (b in was or a in now) for a, b in zip(was, now, strict=False))
