import math
import random
from types import SimpleNamespace

from personas.brain.movers.shadows import send_bullet, shadow_of
from personas.brain.waves import direction_of
from personas.game.arena.geometry import bullets_cross


def segment(x, y, dx, dy, age):
    return SimpleNamespace(x=x + dx * age, y=y + dy * age, next_x=x + dx * (age + 1), next_y=y + dy * (age + 1))


def collides(ours, wave, factor):
    """By the arena's own test. The enemy's bullet left on turn 0."""
    dx, dy = (part * wave.speed for part in direction_of(wave, factor))
    return any(
        bullets_cross(segment(0, 0, dx, dy, turn), segment(ours.x, ours.y, ours.dx, ours.dy, turn - ours.left_turn))
        for turn in range(max(0, ours.left_turn) + 1, 70)
    )


def test_a_shadow_holds_just_the_angles_on_which_the_bullets_collide():
    rng, checked = random.Random(1), 0
    for _ in range(300):
        speed, way = rng.uniform(11, 19.7), rng.choice([-1.0, 1.0])
        wave = SimpleNamespace(x=0.0, y=0.0, sight_x=1.0, sight_y=0.0, fire_time=-0.5, speed=speed, way=way)
        ours, angle = SimpleNamespace(), math.pi + rng.choice([-1, 1]) * rng.uniform(0.05, 0.35)
        place = rng.uniform(400, 700), rng.uniform(-80, 80)
        send_bullet(ours, *place, math.cos(angle), math.sin(angle), rng.uniform(11, 19.7), rng.randint(-5, 10))
        low, high = shadow_of(ours, wave)
        if high - low > 0.004:
            margin, checked = 0.05 * (high - low) + 0.0005, checked + 1
            hits = [collides(ours, wave, at) for at in (low - margin, low + margin, high - margin, high + margin)]
            assert hits == [False, True, True, False]
    assert checked > 150
