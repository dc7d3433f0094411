"""Iris annotation and analysis. The names below load on first use, and none of them imports Qt."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from irisstudio.core.errors import IrisError as IrisError
    from irisstudio.core.eye import Eye as Eye
    from irisstudio.core.geometry import Ellipse as Ellipse
    from irisstudio.core.match.base import Templates as Templates
    from irisstudio.core.metrics.rates import ErrorCurve as ErrorCurve
    from irisstudio.core.quality.measures import measure as measure
    from irisstudio.core.segmentation import Failure as Failure
    from irisstudio.core.segmentation import Segmentation as Segmentation
    from irisstudio.formats.images import read_image as read_image
    from irisstudio.formats.inputs import read_model as read_model
    from irisstudio.formats.scores_in import read_scores as read_scores
    from irisstudio.project.store import Project as Project
    from irisstudio.workflows.audit import audit as audit
    from irisstudio.workflows.calibrate import calibrate as calibrate
    from irisstudio.workflows.dataset import open_dataset as open_dataset
    from irisstudio.workflows.evaluate import evaluate as evaluate
    from irisstudio.workflows.evaluate import evaluate_systems as evaluate_systems
    from irisstudio.workflows.exchange import export_annotations as export_annotations
    from irisstudio.workflows.exchange import import_annotations as import_annotations
    from irisstudio.workflows.pair import diagnose as diagnose
    from irisstudio.workflows.pair import write_match_figure as write_match_figure
    from irisstudio.workflows.projects import new_project as new_project
    from irisstudio.workflows.quality import measure_dataset as measure_dataset
    from irisstudio.workflows.report import write_report as write_report
    from irisstudio.workflows.sample import write_sample as write_sample
    from irisstudio.workflows.single import analyse as analyse
    from irisstudio.workflows.single import make_matcher as make_matcher
    from irisstudio.workflows.single import make_segmenter as make_segmenter
    from irisstudio.workflows.single import match as match
    from irisstudio.workflows.single import segment as segment
    from irisstudio.workflows.systems import System as System
    from irisstudio.workflows.train_code import train_code as train_code
    from irisstudio.workflows.train_noise import train_noise as train_noise
    from irisstudio.workflows.train_points import train_points as train_points
    from irisstudio.workflows.train_quality import train_quality as train_quality
    from irisstudio.workflows.train_segmenter import train_segmenter as train_segmenter

_HOMES = {
    "Ellipse": "core.geometry",
    "ErrorCurve": "core.metrics.rates",
    "Eye": "core.eye",
    "Failure": "core.segmentation",
    "IrisError": "core.errors",
    "Project": "project.store",
    "Segmentation": "core.segmentation",
    "System": "workflows.systems",
    "Templates": "core.match.base",
    "analyse": "workflows.single",
    "audit": "workflows.audit",
    "calibrate": "workflows.calibrate",
    "diagnose": "workflows.pair",
    "evaluate": "workflows.evaluate",
    "evaluate_systems": "workflows.evaluate",
    "export_annotations": "workflows.exchange",
    "import_annotations": "workflows.exchange",
    "make_matcher": "workflows.single",
    "make_segmenter": "workflows.single",
    "match": "workflows.single",
    "measure": "core.quality.measures",
    "measure_dataset": "workflows.quality",
    "new_project": "workflows.projects",
    "open_dataset": "workflows.dataset",
    "read_image": "formats.images",
    "read_model": "formats.inputs",
    "read_scores": "formats.scores_in",
    "segment": "workflows.single",
    "train_code": "workflows.train_code",
    "train_noise": "workflows.train_noise",
    "train_points": "workflows.train_points",
    "train_quality": "workflows.train_quality",
    "train_segmenter": "workflows.train_segmenter",
    "write_match_figure": "workflows.pair",
    "write_report": "workflows.report",
    "write_sample": "workflows.sample",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'irisstudio' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
