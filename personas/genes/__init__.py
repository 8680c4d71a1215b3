"""The words in which a gun or a mover is declared."""

from personas.genes.gene import Gene, Value, choice, number, toggle, whole
from personas.genes.part import Gun, Mover, Part

__all__ = ["Gene", "Gun", "Mover", "Part", "Value", "choice", "number", "toggle", "whole"]
