import pickle

import cv2
import numpy as np
import pytest

import irisstudio
from irisstudio.core.own.checks import check_matcher

onnx = pytest.importorskip("onnx")
node = onnx.helper.make_node

SEGMENTER = "[input]\nwidth = 160\nheight = 120\n[segmenter]\niris = 1\npupil = 2\n"
MATCHER = "[input]\nwidth = 256\nheight = 32\nmean = 0.5\n[matcher]\nthreshold = 0.5\nrotation = 12\n"


def write_network(path, shape, nodes, **weights):
    ends = [onnx.helper.make_tensor_value_info(*each) for each in (("x", 1, [1, 1, *shape]), ("y", 1, None))]
    arrays = [onnx.numpy_helper.from_array(np.float32(value), name) for name, value in weights.items()]
    graph = onnx.helper.make_graph(nodes, "test", ends[:1], ends[1:], arrays)
    onnx.save(onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 13)]), path)


@pytest.fixture
def by_tone(tmp_path):
    """Classes 0, 1 and 2 are the pixels nearest to white, mid-grey and black."""
    tones = np.array([1, 0.5, 0])
    convolve = [node("Conv", ["x", "w", "b"], ["y"])]
    write_network(tmp_path / "tones.onnx", (120, 160), convolve, w=2 * tones.reshape(3, 1, 1, 1), b=-(tones**2))
    (tmp_path / "tones.toml").write_text(SEGMENTER)
    return tmp_path / "tones.toml"


@pytest.fixture
def drawing():
    image = np.full((300, 480), 255, np.uint8)
    for centre, radius, tone in (((250, 140), 90, 128), ((256, 143), 30, 0), ((20, 20), 12, 128)):
        cv2.circle(image, centre, radius, tone, -1)
    return image


def test_a_segmenters_maps_come_back_at_the_images_size_without_stray_pieces(by_tone, drawing):
    segmenter = pickle.loads(pickle.dumps(irisstudio.make_segmenter(by_tone)))
    found = irisstudio.segment(np.dstack([drawing] * 3), segmenter)
    assert segmenter.name == "tones"
    assert (found.pupil.x, found.pupil.y, found.pupil.radius) == pytest.approx((256, 143, 30), abs=1)
    assert (found.limbus.x, found.limbus.y, found.limbus.radius) == pytest.approx((250, 140, 90), abs=1)
    assert not found.mask(drawing.shape)[20, 20]
    assert irisstudio.segment(np.full_like(drawing, 255), segmenter).reason == "The network found no iris."


def test_lashes_of_a_class_of_their_own_are_iris_that_is_not_usable(tmp_path, drawing):
    tones = np.array([1, 0.5, 0, 0.25])
    convolve = [node("Conv", ["x", "w", "b"], ["y"])]
    write_network(tmp_path / "t.onnx", drawing.shape, convolve, w=2 * tones.reshape(4, 1, 1, 1), b=-(tones**2))
    (tmp_path / "t.toml").write_text(SEGMENTER.replace("160", "480").replace("120", "300") + "lashes = 3")
    drawing[30:80, 248:252] = 64
    found = irisstudio.segment(drawing, str(tmp_path / "t.toml"))
    off_and_on_iris = [40, 70], 250
    assert found.mask(drawing.shape)[off_and_on_iris].tolist() == [False, True]
    assert found.mask(drawing.shape, "usable")[off_and_on_iris].tolist() == [False, False]


def test_two_networks_that_take_turns_are_each_loaded_once(by_tone, drawing, monkeypatch):
    other = by_tone.with_name("other.toml")
    other.write_text(f"network = 'tones.onnx'\n{SEGMENTER}")
    segmenters = [irisstudio.make_segmenter(each) for each in (by_tone, other)]
    found = [each.segment(drawing) for each in segmenters]
    monkeypatch.delattr(cv2.dnn, "readNetFromONNX")
    assert [each.segment(drawing) for each in segmenters] == found


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("width", "wide", "unknown field `wide`"),
        ("160", "'160'", "Expected `int`"),
        ("[input]", "[input", "does not describe a network"),
        ("[input]", "network = 'absent.onnx'\n[input]", "absent.onnx"),
        ("[input]", "network = 'tones.toml'\n[input]", "could not run the network"),
        ("[input]", "[input]\nmean = [0, 0, 0]", "a number for each channel"),
        ("pupil = 2", "pupil = 3", "no channel 3"),
        ("[segmenter]\niris = 1\npupil = 2", "", r"no \[segmenter\] table"),
    ],
)
def test_a_wrong_description_gets_a_sentence(by_tone, drawing, old, new, words):
    by_tone.write_text(SEGMENTER.replace(old, new))
    with pytest.raises(irisstudio.IrisError, match=words):
        irisstudio.analyse(drawing, str(by_tone))


def test_an_embedding_tells_eyes_apart_and_finds_their_rotation(tmp_path, eyes):
    ripple = np.array([-1, -1, -1, 0, 2, 2, 2, 0, -1, -1, -1]).reshape(1, 1, 1, -1)
    nodes = [node("Conv", ["x", "w"], ["r"]), node("Mul", ["r", "g"], ["s"]), node("Tanh", ["s"], ["t"])]
    write_network(tmp_path / "e.onnx", (32, 256), [*nodes, node("Flatten", ["t"], ["y"])], w=ripple, g=[50])
    (tmp_path / "e.toml").write_text(MATCHER)
    matcher = irisstudio.make_matcher(tmp_path / "e.onnx")
    genuine, impostor = (irisstudio.match(eyes[0], other, matcher) for other in eyes[1:])
    assert genuine.distance < impostor.distance - 0.1
    assert genuine.rotation_deg == pytest.approx(7, abs=3)
    check_matcher(matcher)
