from contextlib import closing

from irisstudio.core.match import MATCHERS
from irisstudio.workflows import demo
from irisstudio.workflows.audit.run import audit
from irisstudio.workflows.datasets.dataset import project_dataset
from irisstudio.workflows.pairs.diagnose import diagnose


def test_the_failing_eye_fails_as_the_manual_says_and_the_audit_finds_its_stranger(private_home):
    with closing(demo.demo_project()) as project:
        dataset = project_dataset(project)
        first, *others, good = (dataset.eye(image) for image in dataset.images if image.eye == "002-L")
        findings = audit(dataset.subset(image for image in dataset.images if image.eye.startswith("002"))).findings
    assert [each.images[0] for each in findings if each.kind == "wrong-side"] == ["002-L/002-L-06.png"]
    found = [diagnose(first, other, MATCHERS.create(MATCHERS.default), same_eye=True) for other in others]
    assert diagnose(first, good).comparison.decision == "match"
    assert "match" not in [each.comparison.decision for each in found]
    for each, kind in zip(found, ["boundary", "rotation", "blur", "occlusion", "label"], strict=True):
        assert kind in [cause.kind for cause in each.causes[:2]]
