from otree import api


class C(api.BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "livelog", None, 1


class Subsession(api.BaseSubsession):
    pass


class Group(api.BaseGroup):
    pass


class Player(api.BasePlayer):
    pass


class Event(api.ExtraModel):
    player = api.models.Link(Player)
    page = api.models.IntegerField()
    sequence = api.models.IntegerField()
    kind = api.models.StringField()
    t = api.models.FloatField()
    value = api.models.FloatField()


def creating_session(subsession):
    # oTree loads the sender's whole group for each message, so groups of one suit it best.
    subsession.set_group_matrix([[player] for player in subsession.get_players()])


class Search(api.Page):
    @staticmethod
    def live_method(player, events):
        for event in events:
            Event.create(player=player, **event)
        return {player.id_in_group: {"stored": events[-1]["sequence"]}}


page_sequence = [Search]
