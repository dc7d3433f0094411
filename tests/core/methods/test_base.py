from dataclasses import dataclass, field

import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.models import Models
from irisstudio.core.segment import SEGMENTERS


def test_settings_are_read_from_text():
    matcher = MATCHERS.create("cremer", {"share": "0.5", "rows": "4", "selection": "fixed"})
    assert (matcher.share, matcher.rows, matcher.selection) == (0.5, 4, "fixed")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"share": "2"}, "from 0.02 to 1"),
        ({"share": "nan"}, "from 0.02 to 1"),
        ({"rows": "many"}, "whole number"),
        ({"selection": "best"}, "one of adaptive, fixed"),
        ({"speed": "1"}, "no setting 'speed'"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(IrisError, match=message):
        MATCHERS.create("cremer", values)


@dataclass(frozen=True)
class Watched(Models):
    asked: set = field(default_factory=set, compare=False)

    def __getitem__(self, kind):
        self.asked.add(kind)
        return super().__getitem__(kind)


def variants(method):
    """The method as it comes, and with each other value of each switch or named choice."""
    yield method
    for each in method.declared_settings():
        if isinstance(each.default, bool | str):
            values = each.choices or (True, False)
            yield from (method.with_settings(**{each.name: value}) for value in values if value != each.default)


def watching(method):
    models = Watched()
    if "models" in vars(method):
        vars(method)["models"] = models
    return models


@pytest.mark.parametrize("name", MATCHERS.built_in)
def test_a_matcher_declares_every_model_that_it_reads(name, eyes):
    """A model that is read and not declared would leave stale templates in the cache."""
    for matcher in variants(MATCHERS[name]):
        models = watching(matcher)
        templates = matcher.encode(Eye(eyes[0].image, eyes[0].segmentation, models))
        matcher.compare(templates, templates)
        assert matcher.model_kinds is None or models.asked <= set(matcher.model_kinds), matcher


@pytest.mark.parametrize("name", MATCHERS.built_in)
def test_a_setting_of_the_comparison_alone_leaves_the_templates_as_they_are(name, eyes):
    matcher = MATCHERS[name]
    for each in matcher.declared_settings():
        if each.compare_only:
            values = each.choices or ((True, False) if isinstance(each.default, bool) else (each.low, each.high))
            one, other = (matcher.with_settings(**{each.name: values[k]}).encode(eyes[0]) for k in (0, -1))
            assert all(one[key].tobytes() == other[key].tobytes() for key in one.arrays), each.name


def test_the_default_segmenter_declares_every_model_that_it_reads(eyes):
    segmenter = SEGMENTERS[SEGMENTERS.default]
    models = watching(segmenter)
    segmenter.segment(eyes[0].image)
    assert models.asked == set(segmenter.model_kinds)
