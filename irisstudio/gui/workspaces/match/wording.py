"""What the inspector says around the verdict."""

from irisstudio.core.diagnosis.verdict import Verdict
from irisstudio.core.match.base import Comparison
from irisstudio.gui.model.systems import EvaluatedSystem
from irisstudio.gui.workspaces.match.analysis import Analysis

LABELS = {True: "They are labelled as the same eye.", False: "They are labelled as different eyes."}
ONE_PICTURE = "A and B are copies of one picture, so this says nothing about the eye."


def context(analysis: Analysis) -> list[str]:
    """The sentences under the verdict."""
    sentences = []
    if analysis.study and analysis.study.is_one_picture:
        sentences.append(ONE_PICTURE)
    if analysis.same_eye is not None:
        sentences.append(LABELS[analysis.same_eye])
    if analysis.loaded_verdict:
        sentences.append("The threshold is that of the EER.")
        has_problem = analysis.study is None and analysis.problem.text
        sentences.append(analysis.problem.text if has_problem else "The maps and the findings come from this matcher:")
    elif analysis.matcher and (note := analysis.matcher.threshold_note):
        sentences.append(note)
    return sentences


def causes_title(analysis: Analysis) -> str:
    if analysis.loaded_verdict:
        return f"What {analysis.matcher_name} finds"
    decision = analysis.study.comparison.decision if analysis.study else None
    is_as_labelled = decision == ("no-match" if analysis.same_eye is False else "match")
    return "Findings" if is_as_labelled else "Why?"


def second_opinion(comparison: Comparison) -> str:
    """A matcher's verdict, where loaded scores give the one that leads."""
    return Verdict(comparison).measurement


def about_system(system: EvaluatedSystem) -> str:
    choice = system.choice
    if system.loaded:
        return f"The verdict is that of the scores in '{choice.title}'."
    if choice.source:
        kind, name = choice.source
        return f"As evaluated in '{choice.title}'. The boundaries are those of the {kind} {name}, and cannot be edited."
    return f"As evaluated in '{choice.title}', with its models."
