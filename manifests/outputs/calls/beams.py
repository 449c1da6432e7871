"""Beam formulas, standing in for a compiled module."""


def second_moment(width: float, height: float) -> float:
    return width * height**3 / 12


def tip_deflection(load: float, length: float, stiffness: float) -> float:
    return load * length**3 / (3 * stiffness)
