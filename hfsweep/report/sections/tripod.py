"""The items of TRIPOD+AI in our own words, with the parts of a report that bear on each."""

from typing import NamedTuple


class Item(NamedTuple):
    number: str
    asks: str
    parts: str = ""
    """Keys of PARTS."""
    rest: str = ""
    """What those parts leave to the authors."""
    needs: str = ""
    """A key of ABSENT, without which the item does not apply."""


SOURCE = "Collins et al., BMJ 2024, doi:10.1136/bmj-2023-078378"
# By the end of their anchors. The card has the data set's own.
PARTS = {
    "card": "Data card",
    "patients": "Patient characteristics",
    "draft": "Methods text",
    "leaderboard": "Leaderboard",
    "leader": "The leader",
    "calibration": "Calibration",
    "cut-offs": "Cut-offs",
    "subgroups": "Subgroups",
    "sample-size": "Sample size",
    "risk-groups": "Risk groups",
    "sites": "Sites or periods",
    "learning-curve": "Learning curve",
    "settings": "Final settings",
    "equation": "Equation of the best regression",
    "external": "External cohort",
    "update": "Update",
    "provenance": "Provenance",
}
ABSENT = {
    "external": "This report has no external cohort.",
    "sites": "This report compares no sites or periods.",
}
ITEMS = (
    Item("1", "A title that says what is predicted, in whom, and whether a model is built or tested"),
    Item("2", "An abstract, for which the guideline has a list of its own"),
    Item("3a", "The clinical problem, why a model is needed, and the models that exist"),
    Item("3b", "For whom the model is meant, who would use it, and at what point of care"),
    Item("3c", "Known inequalities in health between groups of people"),
    Item("4", "The aims: to build a model, to test one, or both"),
    Item("5a", "Where each data set comes from", "card", "why it was chosen, and whom it represents"),
    Item("5b", "When patients were enrolled, and when follow-up ended"),
    Item("6a", "The kind of care, and how many centres, where"),
    Item("6b", "Who could take part"),
    Item("6c", "What treatment patients had, and how the analysis allows for it"),
    Item(
        "7",
        "How the data were checked and prepared",
        "card draft",
        "what was done before this file, and whether alike in all groups",
    ),
    Item(
        "8a",
        "The outcome, and by when",
        "draft",
        "why this one, and how and when it was established in each group",
    ),
    Item("8b", "Who judged the outcome, if it takes judgement"),
    Item("8c", "Whether the outcome was judged blind"),
    Item("9a", "Which predictors were considered", "draft", "why these"),
    Item("9b", "What each predictor is, and how, when and how blindly it was measured"),
    Item("9c", "Who judged the predictors, if they take judgement"),
    Item(
        "10",
        "Why there are enough patients",
        "sample-size learning-curve",
        "how the size came about, also of any cohort",
    ),
    Item("11", "What was done about missing values and rows left out", "card draft", "why they are missing"),
    Item("12a", "How the rows were divided between fitting and testing", "draft"),
    Item("12b", "How predictors were coded, scaled and shaped", "draft equation"),
    Item(
        "12c",
        "The kinds of model, their tuning and the internal validation",
        "draft settings",
        "why these kinds",
    ),
    Item("12d", "How differences between centres were dealt with", "sites", needs="sites"),
    Item(
        "12e",
        "By which measures and plots the models were judged and compared",
        "draft leaderboard",
        "why these",
    ),
    Item("12f", "How the model was adjusted after its test", "update", "whether they adopt it", "external"),
    Item("12g", "How the predictions for the test were computed", "draft", needs="external"),
    Item("13", "Any rebalancing of the classes, and recalibration after it", "draft", "the reason for any"),
    Item("14", "What was done to make the model fair"),
    Item("15", "What the model gives, and any cut-off", "cut-offs", "which cut-off they choose, and why"),
    Item(
        "16",
        "How the test data differ from the development data",
        "patients external",
        "differences in setting, eligibility and definitions",
        "external",
    ),
    Item("17", "Approval by an ethics committee, and consent"),
    Item("18a", "Who paid, and what say they had"),
    Item("18b", "The authors’ competing interests"),
    Item("18c", "Where the protocol is, if there is one"),
    Item("18d", "Where the study is registered, if it is"),
    Item("18e", "How others can get the data"),
    Item(
        "18f",
        "How others can get the code",
        "provenance",
        "where the sweep file and any code of their own are",
    ),
    Item("19", "What part patients and the public had in the study"),
    Item(
        "20a",
        "How many patients were left out and analysed, with outcomes and follow-up",
        "card patients",
        "those who never reached the file",
    ),
    Item(
        "20b",
        "The patients’ characteristics and missing values",
        "patients",
        "dates, treatments, and differences between groups of people",
    ),
    Item("20c", "The test cohort beside the development data", "patients", needs="external"),
    Item(
        "21", "Patients and events in each analysis", "card external", "the counts of single folds, if wanted"
    ),
    Item(
        "22",
        "The whole model, so that others can use it",
        "equation",
        "where others can get it, and on what terms",
    ),
    Item(
        "23a",
        "Performance with intervals, also in subgroups",
        "leader calibration subgroups risk-groups external",
    ),
    Item("23b", "How performance differs between centres", "sites", needs="sites"),
    Item(
        "24", "The adjusted model, and how it performs", "update", "its test on further patients", "external"
    ),
    Item("25", "What the results mean, also for fairness and beside earlier work"),
    Item("26", "The study’s weaknesses, and what follows from them"),
    Item("27a", "What a user should do about a doubtful or missing value"),
    Item("27b", "What a user must do and know to apply the model"),
    Item("27c", "What should be studied next"),
)
