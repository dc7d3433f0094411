import json

import pytest

from irisstudio.core.annotate.attributes import Attribute
from irisstudio.workflows.projects.exchange import import_annotations
from irisstudio.workflows.projects.making import new_project


def test_a_second_annotator_gets_the_classes_and_attributes_but_no_annotations(run, project, sample, tmp_path):
    import_annotations(project, sample / "circles.csv", "csv", "truth")
    options = "--region", "sclera", "--hiding-region", "lens", "--point", "corner", "--attribute", "gaze=ahead, aside"
    for _ in range(2):
        assert "truth (import, 12 images, 0 drafts)" in run("configure", project.path, *options)[1]
    second = new_project(tmp_path / "ben.iris", project.path)
    shown = json.loads(run("configure", second.path, "--layer", "ben", "--blind", "--json")[1])
    assert (shown["layer"], shown["blind"], shown["layers"]) == ("ben", True, {})
    assert [(each.name, each.key, each.hides_iris) for each in second.settings.categories] == [
        ("sclera", "5", False),
        ("lens", "6", True),
        ("corner", "7", False),
    ]
    assert second.settings.attributes[-1] == Attribute("gaze", ("ahead", "aside"))


@pytest.mark.parametrize("wrong", [("--layer", "truth"), ("--point", "sclera"), ("--attribute", "=a")])
def test_a_refused_set_up_changes_nothing(run, project, sample, wrong):
    import_annotations(project, sample / "circles.csv", "csv", "truth")
    before = project.settings
    assert run("configure", project.path, "--region", "sclera", *wrong)[0] == 2
    assert project.settings == before
