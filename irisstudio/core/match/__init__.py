"""Matchers: eyes in, distances out. A new one is a module and a line in `MATCHERS`."""

from irisstudio.core.match.base import Matcher
from irisstudio.core.methods import Registry

MATCHERS: Registry[Matcher] = Registry(
    "matcher",
    __name__,
    {
        "cascade": "cascade.matcher:Cascade",
        "daugman": "thesis.daugman:Daugman",
        "cremer": "thesis.cremer:Cremer",
        "krichen": "thesis.krichen:Krichen",
        "cremer-hybrid": "thesis.hybrid:Hybrid",
        "rodrigues": "rodrigues:Rodrigues",
        "garza": "garza:Garza",
        "kim-cho": "kim_cho.matchers:KimCho",
        "zero-crossing": "kim_cho.matchers:ZeroCrossing",
    },
)
