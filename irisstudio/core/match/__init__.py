"""Matchers: eyes in, distances out. A new one is a module and a line in `MATCHERS`."""

from irisstudio.core.match.base import Matcher
from irisstudio.core.methods.registry import Registry

MATCHERS: Registry[Matcher] = Registry(
    "matcher",
    "irisstudio.core.own.matcher:OwnMatcher",
    {
        "cascade": "irisstudio.core.match.cascade.matcher:Cascade",
        "daugman": "irisstudio.core.match.thesis.daugman:Daugman",
        "cremer": "irisstudio.core.match.thesis.cremer:Cremer",
        "krichen": "irisstudio.core.match.thesis.krichen:Krichen",
        "cremer-hybrid": "irisstudio.core.match.thesis.hybrid:Hybrid",
        "rodrigues": "irisstudio.core.match.rodrigues:Rodrigues",
        "garza": "irisstudio.core.match.garza:Garza",
        "kim-cho": "irisstudio.core.match.kim_cho.matchers:KimCho",
        "zero-crossing": "irisstudio.core.match.kim_cho.matchers:ZeroCrossing",
    },
)
