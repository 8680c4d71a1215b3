"""The stock opponents. Each is a genome, so it can be fought, shown, exported and flown like any persona."""

from personas.errors import PersonasError, suggestion
from personas.fighter import Fighter
from personas.genes import Value
from personas.genome import Genome

# They spend their energy freely, which keeps rounds short, and hold their own distance firmly.
_HABITS: dict[str, Value] = {"thrift": "off", "power_low_energy": 25, "orbit_lean": 1.2}
# A yardstick must not move when the default genome is tuned.
_PINNED: dict[str, Value] = {
    "anti_surfer_half_life": 80,
    "blend_head_on": "off",
    "surf_dive_fear": 0.6,
    "surf_next_wave": 0.82,
    "danger_floor": 0.13,
    "danger_coarse": 0.087,
    "danger_fine": 0.14,
    "danger_width": 0.12,
    "self_match": "off",
    "gun_heat_waves": "on",
    "flattener_neighbours": 70,
    "flattener_half_life": 220,
}
_FIXED_POWER: dict[str, Value] = {
    "power_boost": 0,
    "power_taper": 0,
    "power_confidence": 0,
    "power_low_energy": 1,
}
_PLAIN_SURFING: dict[str, Value] = {"surf_stops": "off", "surf_waves": 1, "flattener": "off", "bullet_shadows": "off"}
_LEAN_CHAMPION: dict[str, Value] = {"distance": 500, "surf_options": 2, "knn_memory": 3000, "scatter_tries": 3}
# A gun that weighs situations as a persona's flattener does is one that the persona can read like a book.
_OTHER_WEIGHTS: dict[str, Value] = {
    "knn_weight_flight": 2,
    "knn_weight_acceleration": 5,
    "knn_weight_reversal": 0.5,
    "knn_weight_braking": 4,
    "knn_weight_recent_travel": 0,
    "knn_weight_travel": 5,
}
_LEAN_KNN: dict[str, Value] = {"knn_memory": 3000, "knn_neighbours": 40, "rack_scatter": "off", **_OTHER_WEIGHTS}
_LEAN_SURFING: dict[str, Value] = {"surf_options": 2, "surf_waves": 1, "bullet_shadows": "off", "rack_scatter": "off"}
_ALERT: dict[str, Value] = {"thrift": "on", "self_match": "on", "danger_width": 0.08}
_KNN_BLEND: dict[str, Value] = {"blend_knn": "on", "surf_waves": 1, **_OTHER_WEIGHTS}
_OTHER_BLEND: dict[str, Value] = {"blend_neural": "on", "blend_pattern": "on"}


def _opponent(name: str, gun: str, mover: str, **genes: Value) -> Fighter:
    return Fighter(Genome({"gun": gun, "mover": mover, **_HABITS, **_PINNED, **genes}), name=name)


# They learn nothing, and dodge nothing.
SIMPLE = (
    _opponent("wall-follower", "head-on", "walls", power=2, **_FIXED_POWER),
    _opponent("spinner", "head-on", "spin", power=3, **_FIXED_POWER),
    _opponent("rammer", "head-on", "charge", power=1, charge_speed=5, **_FIXED_POWER),
    _opponent("oscillator", "linear", "oscillate", distance=400, power=2, **_FIXED_POWER),
    _opponent("orbiter", "circular", "orbit", distance=450, power=2, **_FIXED_POWER),
)
PANEL = (
    *SIMPLE,
    _opponent("surfer", "guess-factor", "surf", distance=450, **_PLAIN_SURFING),
    _opponent("matcher", "pattern", "strafe", distance=420, lead_gain="learned"),
    _opponent("firewalker", "neural", "heat", distance=480),
    _opponent("sentry", "rack", "phantom", thrift="on", rack_guess_factor="on", distance=500, **_LEAN_KNN),
    _opponent("veteran", "rack", "surf", rack_neural="on", power=1.8, **_LEAN_CHAMPION, **_OTHER_WEIGHTS),
    _opponent("oracle", "neural", "surf", distance=550, **_LEAN_SURFING),
    _opponent("duellist", "rack", "surf", rack_knn="off", rack_pattern="on", distance=300, power=2.2, **_LEAN_SURFING),
    _opponent("rival", "blend", "surf", distance=600, surf_options=2, blend_guess_factor="on", **_ALERT),
    _opponent(
        "gunner", "blend", "surf", distance=480, blend_replan="on", viewpoints="on", self_match="on", **_KNN_BLEND
    ),
)
# Evolution never meets these, so the audit can tell a better persona from one that has learned the panel.
UNSEEN = (
    _opponent("brawler", "circular", "orbit", distance=180, power=3, orbit_run=1.6),
    _opponent("gridlock", "lead-grid", "strafe", distance=520, power=1.5, strafe_dwell=18),
    _opponent("spiker", "spiking", "phantom", distance=380, power=2.3),
    _opponent(
        "sniper", "guess-factor", "phantom", distance=620, power=2.2, guess_factor_speeds=5, guess_factor_memory=40
    ),
    _opponent("hunter", "anti-surfer", "surf", distance=380, power=2.1, danger_half_life=10, **_PLAIN_SURFING),
    _opponent("scholar", "rack", "surf", rack_anti_surfer="off", rack_pattern="on", power=1.5, **_LEAN_CHAMPION),
    _opponent("fencer", "blend", "surf", distance=540, power=1.7, surf_options=2, **_OTHER_BLEND, **_ALERT),
)
OPPONENTS = {fighter.name: fighter for fighter in PANEL + UNSEEN}


def opponent(name: str) -> Fighter:
    word = name.strip().casefold()
    if word not in OPPONENTS:
        raise PersonasError(f"unknown opponent {name!r}{suggestion(word, OPPONENTS)}")
    return OPPONENTS[word]
