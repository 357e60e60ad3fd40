"""The benchmark's two studies, written for oTree. `otree.py` serves a copy of this folder."""

SESSION_CONFIGS = [
    {"name": name, "app_sequence": ["consent", app], "num_demo_participants": 1}
    for name, app in {"pages": "likert", "live": "livelog"}.items()
]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
SECRET_KEY = "for a benchmark on loopback"
ADMIN_USERNAME = "admin"
