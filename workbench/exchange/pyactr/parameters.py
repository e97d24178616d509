"""pyactr's parameters, and the settings of ACT-R that do the same."""

import math
from collections.abc import Mapping
from typing import Any

DEFAULTS: dict[str, Any] = {
    "subsymbolic": False,
    "rule_firing": 0.05,
    "latency_factor": 0.1,
    "latency_exponent": 1.0,
    "decay": 0.5,
    "baselevel_learning": True,
    "optimized_learning": False,
    "instantaneous_noise": 0,
    "retrieval_threshold": 0,
    "buffer_spreading_activation": {},
    "spreading_activation_restricted": False,
    "strength_of_association": 0,
    "association_only_from_chunks": True,
    "partial_matching": False,
    "mismatch_penalty": 1,
    "activation_trace": False,
    "utility_noise": 0,
    "utility_learning": False,
    "utility_alpha": 0.2,
    "motor_prepared": False,
    "strict_harvesting": False,
    "production_compilation": False,
    "automatic_visual_search": True,
    "emma": True,
    "emma_noise": True,
    "emma_landing_site_noise": False,
    "eye_mvt_angle_parameter": 1,
    "eye_mvt_scaling_parameter": 0.01,
}
_SUBSYMBOLIC = (
    "baselevel_learning optimized_learning instantaneous_noise buffer_spreading_activation"
    " partial_matching utility_noise"
).split()


def in_force(given: Mapping[str, Any], remarks: list[str]) -> dict[str, Any]:
    """Every parameter as a plain value. What a symbolic model ignores is switched off."""
    if unknown := [str(name) for name in given if name not in DEFAULTS]:
        remarks.append(
            f"pyactr has no such parameters, so they are left out: {', '.join(unknown)}."
        )
    values = {}
    for name, default in DEFAULTS.items():
        try:
            values[name] = _like(default, given.get(name, default))
        except Exception:  # Such as a prior, from a library that is not here.
            values[name] = default
            remarks.append(f"{name} is not a plain value, so it has pyactr's default, {default}.")
    if not values["subsymbolic"]:
        values |= {name: type(DEFAULTS[name])() for name in _SUBSYMBOLIC}
    return values


def _like(default: Any, value: Any) -> Any:
    if isinstance(default, dict):
        return {name: finite(weight) for name, weight in value.items() if weight}
    return bool(value) if isinstance(default, bool) else finite(value)


def finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{number} is not a finite number")
    return number


def memory_settings(values: Mapping[str, Any], has_similarities: bool) -> dict[str, Any]:
    if not values["subsymbolic"]:  # Every retrieval then takes as long as a rule.
        return {":esc": True, ":lf": values["rule_firing"], ":le": 0}
    settings = {
        ":esc": True,
        ":lf": values["latency_factor"],
        ":le": values["latency_exponent"],
        ":rt": values["retrieval_threshold"],
    }
    if values["baselevel_learning"]:
        settings |= {":bll": values["decay"], ":ol": values["optimized_learning"]}
    if values["instantaneous_noise"]:
        settings[":ans"] = values["instantaneous_noise"]
    if values["partial_matching"]:  # pyactr's penalty spares the similarities that were set.
        penalty = values["mismatch_penalty"]
        settings |= {":mp": 1, ":md": -penalty} if has_similarities else {":mp": penalty}
    return settings


def rule_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    settings = {":dat": values["rule_firing"]}
    if values["utility_noise"]:
        settings[":egs"] = values["utility_noise"]
    if values["utility_learning"]:
        settings |= {":ul": True, ":alpha": values["utility_alpha"]}
    if values["production_compilation"]:
        settings[":epl"] = True
    return settings
