from otree import api

AGREEMENT = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]


class C(api.BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "likert", None, 40


class Subsession(api.BaseSubsession):
    pass


class Group(api.BaseGroup):
    pass


def question(number):
    return api.models.IntegerField(
        label=f"About q{number}",
        choices=[list(choice) for choice in enumerate(AGREEMENT, 1)],
        widget=api.widgets.RadioSelectHorizontal,
    )


class Player(api.BasePlayer):
    q0, q1, q2, q3, q4, q5, q6, q7, q8, q9 = map(question, range(10))


class Likert(api.Page):
    form_model, form_fields = "player", [f"q{number}" for number in range(10)]


page_sequence = [Likert]
