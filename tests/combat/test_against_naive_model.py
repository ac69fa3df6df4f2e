"""The event-driven engine agrees with a model that steps every millisecond."""

from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from naive_model import FORMULAS, Model

import battlesim as bs

TARGETS = ["first_enemy", "weakest_enemy", "all_enemies", "weakest_ally", "all_allies"]
STATUSES = ["s0", "s1", "s2"]
SKILLS = ["k0", "k1", "k2", "k3"]
FIELDS = {
    "turn": ("unit",),
    "action": ("actor", "skill"),
    "spell": ("side", "spell"),
    "damage": ("target", "amount", "hp"),
    "heal": ("target", "amount", "hp"),
    "death": ("unit",),
}

# Round times make things fall on one instant, where the order matters.
times = st.integers(1, 12).map(lambda n: n * 10) | st.integers(1, 120)


def effects(has_actor, may_apply=True):
    amounts = st.integers(-5, 120) | st.sampled_from([f for f in FORMULAS if has_actor or "a." not in f])
    aim = {"to": st.sampled_from(TARGETS + ["self"] * has_actor)}
    verbs = [
        {"damage": amounts},
        {"damage": amounts},
        {"heal": amounts},
        {"gauge": st.sampled_from([-0.5, -0.25, 0.3, 0.75])},
    ]
    verbs += [{"apply": st.sampled_from(STATUSES)}] * 2 * may_apply
    return st.lists(st.one_of([st.fixed_dictionaries(verb, optional=aim) for verb in verbs]), min_size=1, max_size=3)


@st.composite
def statuses(draw):
    status = {"duration_ms": draw(times), "stacking": draw(st.sampled_from(["refresh", "independent"]))}
    if draw(st.booleans()):
        status |= {"every_ms": draw(times.map(lambda ms: ms // 2 + 5)), "tick": draw(effects(True, may_apply=False))}
    stats = st.sampled_from(["speed", "speed", "atk", "def", "max_hp"])
    status["add"] = draw(st.dictionaries(stats, st.integers(-120, 80), max_size=1))
    status["scale"] = draw(st.dictionaries(stats, st.sampled_from([0, 0.5, 1.25]), max_size=1))
    return status


skills = st.fixed_dictionaries(
    {
        "target": st.sampled_from([*TARGETS, "self"]),
        "cooldown_ms": st.just(0) | times,
        "pause_ms": st.just(0) | times,
        "effects": effects(True),
    }
)
spells = st.fixed_dictionaries(
    {"target": st.sampled_from(TARGETS), "cast_ms": st.just(0) | times, "effects": effects(False)}
)
units = st.fixed_dictionaries(
    {
        "stats": st.fixed_dictionaries(
            {
                "max_hp": st.integers(50, 900),
                "speed": st.sampled_from([50, 100, 100, 200]) | st.integers(0, 260) | st.just(97.3),
                "atk": st.integers(0, 60),
                "def": st.integers(0, 40),
            }
        ),
        "skills": st.lists(st.sampled_from(SKILLS), min_size=1, max_size=3, unique=True),
    }
)
contents = st.fixed_dictionaries(
    {
        "rules": st.fixed_dictionaries(
            {"ties": st.just("slot"), "turn_ms": st.sampled_from([20, 40, 57]), "time_limit_ms": st.integers(200, 600)}
        ),
        "statuses": st.fixed_dictionaries(dict.fromkeys(STATUSES, statuses())),
        "skills": st.fixed_dictionaries(dict.fromkeys(SKILLS, skills)),
        "units": st.fixed_dictionaries(dict.fromkeys("xyz", units)),
        "spells": st.fixed_dictionaries(dict.fromkeys(["p0", "p1"], spells)),
    }
)
lineups = st.lists(st.sampled_from("xyz").map(lambda id: {"template": id}), min_size=1, max_size=3)
casts = st.fixed_dictionaries(
    {"side": st.integers(0, 1), "spell": st.sampled_from(["p0", "p1"]), "at_ms": times.map(lambda ms: 2 * ms)}
)
requests = st.fixed_dictionaries(
    {
        "teams": st.lists(lineups.map(lambda units: {"units": units, "spells": ["p0", "p1"]}), min_size=2, max_size=2),
        "casts": st.lists(casts, max_size=4),
    }
)


@settings(max_examples=200, phases=[Phase.generate])
@given(contents, requests)
def test_the_engine_agrees_with_the_model(content, request):
    result = bs.resolve_battle(bs.load_content(content), request)
    assume(result.reason != "limit" and len(result.replay) < 50_000)  # the model would loop, or crawl
    model = Model(content, request)
    assert (result.winner, result.reason, result.duration_ms) == model.run()
    events = [e for e in bs.read_replay(result.replay).events if e.kind in FIELDS]
    assert [(e.t, e.kind, *(getattr(e, name) for name in FIELDS[e.kind])) for e in events] == model.log
    assert [(unit.hp, unit.max_hp) for unit in result.units] == [(unit.hp, unit.max_hp) for unit in model.units]
