import json
from dataclasses import dataclass, replace

from irisstudio.core.methods.base import setting
from irisstudio.core.models import shipped
from irisstudio.workflows.configure import make_matcher
from irisstudio.workflows.datasets.dataset import open_dataset
from irisstudio.workflows.provenance import provenance


def test_it_names_the_methods_their_settings_and_the_models_hashes(sample):
    points = shipped("quality")
    mine = replace(points, name="mine", arrays={key: value[::-1] for key, value in points.arrays.items() if value.ndim})
    dataset = open_dataset(sample / "labels.csv")
    record = provenance(make_matcher("cremer", [mine]), dataset=dataset)
    assert [method["name"] for method in record["methods"]] == ["cremer", "network"]
    assert record["models"]["quality"] == {"name": "mine", "hash": mine.digest}
    assert record["models"]["segmenter"]["hash"] == shipped("segmenter").digest
    assert record["labels"] == dataset.listing.labelling
    assert provenance(make_matcher("daugman", variant="mask"))["methods"][0]["settings"]["variant"] == "mask"


def test_it_holds_no_folder(sample):
    @dataclass(frozen=True)
    class Mine:
        name: str = "mine"
        weights: str = setting("/home/ada lovelace/weights.onnx", "A file.")
        ratio: str = setting("1/2", "No file.")

    record = provenance(Mine(), dataset=open_dataset(sample / "images"))
    assert record["methods"][0]["settings"] == {"weights": "weights.onnx", "ratio": "1/2"}
    assert sample.name not in json.dumps(record)
