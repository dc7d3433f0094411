"""Matchers: eyes in, distances out. A new one is a module and a line in `MATCHERS`."""

from irisstudio.core.match.base import Matcher
from irisstudio.core.methods import Registry

MATCHERS: Registry[Matcher] = Registry(
    "matcher",
    __name__,
    {
        "cascade": "cascade:Cascade",
        "daugman": "daugman:Daugman",
        "cremer": "cremer:Cremer",
        "krichen": "krichen:Krichen",
        "cremer-hybrid": "hybrid:Hybrid",
        "rodrigues": "rodrigues:Rodrigues",
        "garza": "garza:Garza",
        "kim-cho": "kim_cho:KimCho",
        "zero-crossing": "kim_cho:ZeroCrossing",
    },
)
