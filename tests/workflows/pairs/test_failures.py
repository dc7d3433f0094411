import shutil

import cv2

import irisstudio
from irisstudio.core.diagnosis.reasoning import Context, diagnose
from irisstudio.core.eye import Eye
from irisstudio.core.match.decision.condition import ovalness
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.workflows.pairs.failures import group_failures


def name(eye, number):
    return f"{eye}/{eye}-0{number}.png"


def test_one_bad_image_is_one_group_and_lone_pairs_go_by_their_cause(own_sample):
    images = own_sample / "images"
    blurred = images / name("001-L", 2)
    cv2.imwrite(str(blurred), cv2.GaussianBlur(cv2.imread(str(blurred)), (0, 0), 4))
    shutil.copy(images / name("002-R", 1), images / name("002-L", 3))
    by_blur = (name("001-L", 1), name("001-L", 2)), (name("001-L", 2), name("001-L", 3))
    by_label = ((name("002-L", 1), name("002-L", 3)),)
    groups = group_failures(irisstudio.open_dataset(images), [*by_label, *by_blur])
    assert [(each.title, each.image, each.pairs) for each in groups] == [
        ("Blur", name("001-L", 2), by_blur),
        ("Likely wrong label", None, by_label),
    ]


def test_a_wrong_label_is_shown_against_the_eyes_other_images(sample):
    dataset = irisstudio.open_dataset(sample / "images")
    mates = dataset.subset(image for image in dataset.images if image.name in (name("001-L", 2), name("001-L", 3)))
    pair = (sample / "images" / name(eye, 1) for eye in ("001-L", "002-L"))
    found = irisstudio.diagnose(*pair, same_eye=True, mates=mates, peers=dataset)
    assert found.causes[0].kind == "label"
    assert found.summary.startswith("A matches 2 and B matches 0 of the 2 other images of this eye.")


def test_a_label_that_holds_is_not_blamed(eyes):
    found = diagnose(irisstudio.make_matcher(), eyes[0], eyes[2], True, Context(label_holds=True))
    assert "label" not in [each.kind for each in found.causes]


def test_pupils_that_are_all_oval_are_not_called_off_angle():
    made = (render(k, Capture(seed=k, width=400, height=320, gaze=(42, 0), openness=1.3)) for k in (1, 2))
    a, b = (Eye(each.image, each.truth) for each in made)

    def titles(context):
        return [each.title for each in diagnose(irisstudio.make_matcher(), a, b, True, context).causes]

    assert "Off-angle gaze in A" in titles(Context(usual_pupil=0j))
    assert "Off-angle gaze in A" not in titles(Context()) + titles(Context(ovalness(a.segmentation.pupil)))
