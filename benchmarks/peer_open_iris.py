"""The half of peer.py that runs in open-iris's own environment, with its default settings."""

import pydoc
import sys
import time

import iris
import numpy as np
from iris.io.dataclasses import EyeOrientation, GeometryPolygons, IRImage, NoiseMask


def build(description):
    """An object from an entry of open-iris's pipeline configuration."""
    if isinstance(description, list):
        return [build(each) for each in description]
    if isinstance(description, dict) and "class_name" in description:
        return pydoc.locate(description["class_name"])(**{k: build(v) for k, v in description["params"].items()})
    return description


nodes = {node["name"]: node["algorithm"] for node in iris.IRISPipeline.load_config(None)["pipeline"]}
normalise, bank, refine, encode = (
    build(nodes[name]) for name in ("normalization", "filter_bank", "iris_response_refinement", "encoder")
)
given, templates, seconds = np.load(sys.argv[1]), [], np.zeros(3)
for image, usable, (pupil, limbus) in zip(given["images"], given["usable"], given["rims"], strict=True):
    height, width = image.shape
    frame = np.array([[0, 0], [width, 0], [width, height], [0, height]])
    inputs = (
        IRImage(img_data=image, image_id="eye", eye_side="left"),
        NoiseMask(mask=~usable),
        GeometryPolygons(pupil_array=pupil, iris_array=limbus, eyeball_array=frame),
        EyeOrientation(angle=0.0),
    )
    marks = [time.process_time()]
    strip = normalise(*inputs)
    marks.append(time.process_time())
    templates.append(encode(refine(bank(strip))))
    seconds[:2] += np.diff([*marks, time.process_time()]) / len(given["rims"])

matcher, distance = iris.HammingDistanceMatcher(), np.zeros((len(templates),) * 2)
pairs, started = np.transpose(np.triu_indices(len(templates), 1)), time.process_time()
for i, j in pairs:
    distance[i, j] = distance[j, i] = matcher.run(templates[i], templates[j])
seconds[2] = (time.process_time() - started) / len(pairs)
np.savez(sys.argv[2], seconds=seconds, distance=distance)
