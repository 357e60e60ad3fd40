from otree import api


class C(api.BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "consent", None, 1


class Subsession(api.BaseSubsession):
    pass


class Group(api.BaseGroup):
    pass


class Player(api.BasePlayer):
    agree = api.models.BooleanField(label="I agree")


class Consent(api.Page):
    form_model, form_fields = "player", ["agree"]


page_sequence = [Consent]
