"""Evaluating the listed systems, and working out all that will be shown, so that showing it takes no time."""

from collections.abc import Sequence
from dataclasses import dataclass

from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.performance import EER
from irisstudio.figures.chart import Chart
from irisstudio.figures.table import Table
from irisstudio.gui.model.systems import EvaluatedSystem, SystemChoice
from irisstudio.gui.workspaces.evaluate.building import Builder
from irisstudio.gui.workspaces.evaluate.options import Options
from irisstudio.workflows.evaluation import plots, tables
from irisstudio.workflows.evaluation.outcome import Evaluation
from irisstudio.workflows.evaluation.run import evaluate_systems
from irisstudio.workflows.evaluation.systems import numbered_apart
from irisstudio.workflows.pairs.loaded import LoadedScores
from irisstudio.workflows.runtime.jobs import Job


@dataclass(frozen=True, eq=False)
class SystemResults:
    """One system's evaluation, with its charts and tables."""

    system: EvaluatedSystem
    evaluation: Evaluation
    charts: dict[str, Chart]
    tables: dict[str, Table]
    image_tables: dict[str, Table]

    @property
    def eer_text(self) -> str:
        performance = self.evaluation.performance
        return tables.percent(performance.rates[EER].value if performance else None)


@dataclass(frozen=True, eq=False)
class Results:
    """Every listed system's results or problem, with the charts and tables that compare them."""

    choices: Sequence[SystemChoice]
    systems: dict[int, SystemResults]
    """By the place among the `choices`."""
    problems: dict[int, str]
    """Why each of the others could not be evaluated."""
    charts: dict[str, Chart]
    tables: dict[str, Table]
    """These and `charts` show all the systems."""

    @property
    def evaluations(self) -> list[Evaluation]:
        return [each.evaluation for each in self.systems.values()]

    def reusable_for(self, choices: Sequence[SystemChoice]) -> dict[int, Evaluation] | None:
        """The evaluations in their new places, if the choices are these again with other names or in another order."""
        found = {
            place: each.evaluation
            for place, choice in enumerate(choices)
            for each in self.systems.values()
            if choice.gives_the_same_as(each.system.choice)
        }
        return found if len(found) == len(choices) == len(self.choices) == len(set(found.values())) else None


def evaluate_choices(choices: Sequence[SystemChoice], builder: Builder, options: Options, job: Job) -> Results:
    """A system that cannot be built is left out, so that the others still give their results."""
    shown = builder.shown
    systems, problems = {}, {}
    for place, choice in enumerate(choices):
        try:
            systems[place] = builder.build(choice)
        except IrisError as error:
            problems[place] = str(error)
    evaluations = []
    if systems:
        plan = options.plan(shown.images)
        evaluations = evaluate_systems(list(systems.values()), plan, job, quality=True, statistics=options.statistics)
    return lay_out(choices, dict(zip(systems, evaluations, strict=True)), problems, job)


def lay_out(
    choices: Sequence[SystemChoice], evaluations: dict[int, Evaluation], problems: dict[int, str], job: Job
) -> Results:
    """Make the tables and charts of these evaluations, which are given by their place among the choices."""
    job.report("Working out the rates", 0, 0)
    names = numbered_apart([choices[place].title for place in evaluations])
    named = {place: each.named(name) for (place, each), name in zip(evaluations.items(), names, strict=True)}
    systems = {
        place: SystemResults(
            EvaluatedSystem(choices[place], each.system.dataset, LoadedScores.of(each)),
            each,
            plots.own_charts(each),
            tables.own_tables(each),
            tables.image_tables(each, paths=True),
        )
        for place, each in named.items()
    }
    listed = list(named.values())
    return Results(choices, systems, problems, plots.shared_charts(listed), tables.shared_tables(listed))
