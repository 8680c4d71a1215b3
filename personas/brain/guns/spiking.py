"""An 80-12-2 spiking network, trained by SuperSpike.

Inputs: 36 neurons for the bearing, 36 for the enemy's direction of travel relative to it, and a thermometer of 8 for
its speed. Twelve leaky integrate-and-fire neurons run on them for a few steps, and their spike rates give the cosine
and sine of the lead. A wave holds the inputs as they were when it left, so learning replays exactly what aiming saw.
"""

from math import floor

from personas.brain.shots import SHOTS
from personas.brain.waves import lead_for
from personas.dice import roll_between
from personas.game.rules import REFERENCE_SPEED
from personas.genes import Gun, number
from personas.jit import Record, kernel, record
from personas.maths import TAU, clamp, length, rough_atan2, rough_cos_sin

_RING = 36
_THERMOMETER = 8
_INPUTS = 2 * _RING + _THERMOMETER
_HIDDEN = 12
_STEPS = 10
_THRESHOLD = 0.08
_ACTIVE = 4 + _THERMOMETER  # an angle lights the two neurons nearest to it

_NEURON = record(
    weights=("f8", _INPUTS),
    to_cos="f8",
    to_sin="f8",
    cos_feedback="f8",  # fixed and random: errors come back through these, not through the output weights
    sin_feedback="f8",
    rate="f8",
    eligibility="f8",
)


@kernel
def _wire(brain: Record, enemy: Record) -> None:
    net, dice = brain.spiking, brain.dice
    if net.ready:
        return
    net.ready = True
    for index in range(_HIDDEN):
        neuron = net.neurons[index]
        for source in range(_INPUTS):
            neuron.weights[source] = _THRESHOLD * roll_between(dice, -0.03, 0.05)
        # Each starts out preferring one direction of travel. From noise alone, the outputs only chase the last lead.
        for place in range(_RING):
            liking, _ = rough_cos_sin(TAU * (place / _RING - index / _HIDDEN))
            neuron.weights[_RING + place] += _THRESHOLD * (0.5 * liking - 0.4)
        for mark in range(_THERMOMETER):
            neuron.weights[2 * _RING + mark] += _THRESHOLD * 0.1
        neuron.cos_feedback, neuron.sin_feedback = roll_between(dice, -0.3, 0.3), roll_between(dice, -1.0, 1.0)


@kernel
def _encode_angle(net: Record, slot: int, first_input: int, angle: float) -> None:
    place = (angle / TAU + 1.0) * _RING
    below = floor(place)
    net.sources[slot], net.levels[slot] = first_input + below % _RING, 1.0 - (place - below)
    net.sources[slot + 1], net.levels[slot + 1] = first_input + (below + 1) % _RING, place - below


@kernel
def _run(brain: Record, wave: Record) -> tuple[float, float]:
    net, leak = brain.spiking, brain.genes.spiking_leak
    _encode_angle(net, 0, 0, rough_atan2(wave.sight_y, wave.sight_x))
    _encode_angle(net, 2, _RING, rough_atan2(wave.lateral, wave.retreat))
    speed = length(wave.lateral, wave.retreat)
    for mark in range(_THERMOMETER):
        net.sources[4 + mark], net.levels[4 + mark] = 2 * _RING + mark, 0.5 * clamp(speed - mark, 0.0, 1.0)
    # With no spikes, the lead is zero.
    cos, sin = 1.0, 0.0
    for index in range(_HIDDEN):
        neuron = net.neurons[index]
        current = 0.0
        for slot in range(_ACTIVE):
            current += net.levels[slot] * neuron.weights[net.sources[slot]]
        potential = trace = spikes = eligibility = 0.0
        for _ in range(_STEPS):
            potential, trace = leak * potential + current, leak * trace + 1.0
            distance = 1.0 + abs(potential / _THRESHOLD - 1.0)
            eligibility += trace / (distance * distance)
            fired = 1.0 if potential >= _THRESHOLD else 0.0
            spikes, potential = spikes + fired, potential * (1.0 - fired)
        neuron.rate, neuron.eligibility = spikes / _STEPS, eligibility / (_STEPS * _STEPS)
        cos, sin = cos + neuron.rate * neuron.to_cos, sin + neuron.rate * neuron.to_sin
    return cos, sin


@kernel
def _learn(brain: Record, wave: Record) -> None:
    net, genes = brain.spiking, brain.genes
    cos, sin = _run(brain, wave)
    wanted_cos, wanted_sin = rough_cos_sin(lead_for(wave, wave.factor * wave.speed / REFERENCE_SPEED))
    cos_error, sin_error = clamp(wanted_cos - cos, -1.0, 1.0), clamp(wanted_sin - sin, -1.0, 1.0)
    for index in range(_HIDDEN):
        neuron = net.neurons[index]
        neuron.to_cos += genes.spiking_output_rate * cos_error * neuron.rate
        neuron.to_sin += genes.spiking_output_rate * sin_error * neuron.rate
        error = neuron.cos_feedback * cos_error + neuron.sin_feedback * sin_error
        change = genes.spiking_hidden_rate * _THRESHOLD * error * neuron.eligibility
        for slot in range(_ACTIVE):
            neuron.weights[net.sources[slot]] += change * net.levels[slot]


@kernel
def _aim(brain: Record, wave: Record) -> float:
    cos, sin = _run(brain, wave)
    return clamp(rough_atan2(sin, cos), -0.7, 0.7) * REFERENCE_SPEED / wave.speed


SPIKING = Gun(
    name="spiking",
    help="A network of 12 spiking neurons that learns the lead from the bearing and the enemy's velocity.",
    genes=(
        number("spiking_hidden_rate", 0.3, 0.002, 1, "", "The hidden layer's learning rate."),
        number("spiking_output_rate", 0.05, 0.002, 0.2, "", "The output layer's learning rate."),
        number("spiking_leak", 0.9, 0.5, 0.99, "", "The part of its potential that a neuron keeps each step."),
    ),
    state=record(ready="?", sources=("i8", _ACTIVE), levels=("f8", _ACTIVE), neurons=(_NEURON, _HIDDEN)),
    uses=(SHOTS,),
    aim=_aim,
    learn=_learn,
    watch=_wire,
)
