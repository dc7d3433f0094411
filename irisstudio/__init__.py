"""Iris annotation and analysis. The names below load on first use, and none of them imports Qt."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from irisstudio.core.errors import IrisError as IrisError
    from irisstudio.core.eye import Eye as Eye
    from irisstudio.core.geometry import Ellipse as Ellipse
    from irisstudio.core.match.base import Templates as Templates
    from irisstudio.core.metrics.rates import ErrorCurve as ErrorCurve
    from irisstudio.core.segmentation import Failure as Failure
    from irisstudio.core.segmentation import Segmentation as Segmentation
    from irisstudio.workflows.audit.run import audit as audit
    from irisstudio.workflows.configure import make_matcher as make_matcher
    from irisstudio.workflows.configure import make_segmenter as make_segmenter
    from irisstudio.workflows.dataset import open_dataset as open_dataset
    from irisstudio.workflows.evaluation.report import write_report as write_report
    from irisstudio.workflows.evaluation.run import evaluate as evaluate
    from irisstudio.workflows.pairs.explain import diagnose as diagnose
    from irisstudio.workflows.pairs.explain import write_match_figure as write_match_figure
    from irisstudio.workflows.projects.compare import compare_layers as compare_layers
    from irisstudio.workflows.projects.exchange import export_annotations as export_annotations
    from irisstudio.workflows.projects.exchange import import_annotations as import_annotations
    from irisstudio.workflows.projects.making import new_project as new_project
    from irisstudio.workflows.quality import measure_dataset as measure_dataset
    from irisstudio.workflows.sample import write_sample as write_sample
    from irisstudio.workflows.segment import segment_dataset as segment_dataset
    from irisstudio.workflows.single import analyse as analyse
    from irisstudio.workflows.single import match as match
    from irisstudio.workflows.single import segment as segment
    from irisstudio.workflows.training.kinds import train as train

_HOMES = {
    "Ellipse": "core.geometry",
    "ErrorCurve": "core.metrics.rates",
    "Eye": "core.eye",
    "Failure": "core.segmentation",
    "IrisError": "core.errors",
    "Segmentation": "core.segmentation",
    "Templates": "core.match.base",
    "analyse": "workflows.single",
    "audit": "workflows.audit.run",
    "compare_layers": "workflows.projects.compare",
    "diagnose": "workflows.pairs.explain",
    "evaluate": "workflows.evaluation.run",
    "export_annotations": "workflows.projects.exchange",
    "import_annotations": "workflows.projects.exchange",
    "make_matcher": "workflows.configure",
    "make_segmenter": "workflows.configure",
    "match": "workflows.single",
    "measure_dataset": "workflows.quality",
    "new_project": "workflows.projects.making",
    "open_dataset": "workflows.dataset",
    "segment": "workflows.single",
    "segment_dataset": "workflows.segment",
    "train": "workflows.training.kinds",
    "write_match_figure": "workflows.pairs.explain",
    "write_report": "workflows.evaluation.report",
    "write_sample": "workflows.sample",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'irisstudio' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
