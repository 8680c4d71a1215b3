"""Drives the brain's own guns along a recorded track, a tick at a time, so that they see only the past."""

import numpy as np

from personas.brain.brain import Brain
from personas.brain.firing.gunnery import choose_lead, frame, send_wave, study
from personas.brain.tracking.perception import perceive
from personas.brain.waves import WAVE
from personas.game.recording import Round
from personas.game.setup import Setup
from personas.genome import Genome
from personas.jit import Array, Record, allocate, entry, kernel
from personas.maths import DEGREES
from personas.persona import Persona
from soak.lab.intercept import SPEEDS

_POWERS = (20.0 - SPEEDS) / 3.0


@kernel
def _copy_pose(seen: Record, recorded: Record) -> None:
    seen.x, seen.y, seen.direction = recorded.x, recorded.y, recorded.direction
    seen.speed, seen.energy = recorded.speed, recorded.energy


@entry
def _aim_along(brains: Array, trial_waves: Array, ticks: Array, leads: Array) -> None:
    brain = brains[0]
    senses = brain.senses
    senses.round += 1
    senses.scanned = True
    for now in range(len(ticks)):
        shooter = ticks[now].shooter
        senses.turn, senses.gun_heat = now + 1, shooter.gun_heat
        senses.fired = now > 0 and shooter.gun_heat > ticks[now - 1].shooter.gun_heat
        _copy_pose(senses, shooter)
        _copy_pose(senses.scan, ticks[now].target)
        perceive(brain)
        if brain.uses.shots:
            study(brain)
        # As in a battle, the guns learn from one wave a tick. The speeds take turns at it, and it is aimed last, for
        # the guns that keep a snapshot of their latest aim.
        for step in range(len(_POWERS) - 1, -1, -1):
            index = (now + step) % len(_POWERS)
            if step:
                wave = trial_waves[0]
                frame(brain, wave, shooter.x, shooter.y, float(brain.turn), _POWERS[index])
                wave.serial = brain.shots.next
            else:
                wave = send_wave(brain, shooter.x, shooter.y, float(brain.turn), _POWERS[index])
            wave.aimed = True
            leads[now, index] = choose_lead(brain, wave) * DEGREES


class GunBench:
    """One genome's gun for one battle: it learns across the rounds that it is given."""

    def __init__(self, genome: Genome, setup: Setup) -> None:
        self._brain = Brain(Persona(genome), setup, seed=0)
        self._trial_waves = allocate(WAVE)

    def leads(self, played: Round) -> np.ndarray:
        """Degrees from the line of sight, for each tick and speed."""
        leads = np.empty((len(played.ticks), len(SPEEDS)))
        _aim_along(self._brain.array, self._trial_waves, played.ticks, leads)
        return leads
