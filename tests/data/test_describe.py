import io

from data_files import load_frame, ward
from rich.console import Console

from hfsweep.cli.cards import print_cards
from hfsweep.data import load
from hfsweep.data.describe import column_summary
from hfsweep.spec.dataset import DatasetSpec


def test_every_column_is_named_with_its_type_role_and_counts():
    frame = ward().assign(bed=range(60))
    card = load_frame(frame, drop="bed", outcome_columns="smoker").card
    assert column_summary(card) == [
        f"Numeric: age ({frame.age.nunique()} distinct), bmi ({frame.bmi.nunique()}), "
        f"platelets ({frame.platelets.nunique()}).",
        "Binary: sex.",
        "Categorical: pain (3 distinct).",
        "No predictor (outcome): smoker (binary, 2 distinct).",
        "No predictor (dropped): bed (numeric, 60 distinct).",
        "Missing values: bmi (7).",
    ]


def test_a_note_that_data_sets_share_is_printed_once():
    cards = [load(DatasetSpec(name=name), None).card for name in ("cleveland", "cleveland_kaggle")]
    console = Console(file=io.StringIO(), width=200)
    print_cards(cards, console)
    printed = console.file.getvalue()
    assert (printed.count("share patients"), printed.count("note: ")) == (1, 4)
