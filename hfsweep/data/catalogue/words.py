"""What people call the built-in data sets, their outcomes, their columns and the codes in these."""

from collections.abc import Mapping
from typing import NamedTuple


class Term(NamedTuple):
    label: str
    unit: str = ""
    levels: Mapping[str, str] = {}


class Vocabulary(NamedTuple):
    title: str
    outcome: str
    had_outcome: str
    """To follow "46% of the patients"."""
    columns: Mapping[str, Term]


def _coded(label: str, *levels: str, first: int = 0) -> Term:
    return Term(label, levels={str(code): level for code, level in enumerate(levels, first)})


def _flag(label: str) -> Term:
    return _coded(label, "no", "yes")


CORONARY = "coronary disease", "had coronary disease"
AGE = Term("age", "years")
SEX = Term("sex", levels={"0": "female", "1": "male", "Female": "female", "Male": "male"})
PAIN, ECG, SLOPE, SCAN = "chest pain type", "resting ECG", "slope of the ST segment", "thallium scan"
HYPERTROPHY, ST_T = "LV hypertrophy", "ST-T abnormality"
UCI = {
    "age": AGE,
    "sex": SEX,
    "site": Term("hospital"),
    "cp": Term(PAIN),
    "trestbps": Term("resting blood pressure", "mmHg"),
    "chol": Term("cholesterol", "mg/dL"),
    "fbs": _flag("fasting glucose over 120 mg/dL"),
    "restecg": Term(ECG, levels={"lv hypertrophy": HYPERTROPHY, "st-t abnormality": ST_T}),
    "thalach": Term("peak heart rate", "beats/min"),
    "exang": _flag("angina on exercise"),
    "oldpeak": Term("ST depression on exercise"),
    "slope": Term(SLOPE),
    "ca": Term("vessels seen on fluoroscopy"),
    "thal": Term(SCAN, levels={"reversable defect": "reversible defect"}),
}
# Kaggle's codes are not UCI's. These come from matching the rows of the two files.
KAGGLE = UCI | {
    "cp": _coded(PAIN, "asymptomatic", "atypical angina", "non-anginal", "typical angina"),
    "restecg": _coded(ECG, HYPERTROPHY, "normal", ST_T),
    "slope": _coded(SLOPE, "downsloping", "flat", "upsloping"),
    "thal": _coded(SCAN, "fixed defect", "normal", "reversible defect", first=1),
}
MERGED = {
    "age": AGE,
    "sex": SEX,
    PAIN: _coded(PAIN, "typical angina", "atypical angina", "non-anginal", "asymptomatic", first=1),
    "resting bp s": UCI["trestbps"],
    "cholesterol": UCI["chol"],
    "fasting blood sugar": UCI["fbs"],
    "resting ecg": _coded(ECG, "normal", ST_T, HYPERTROPHY),
    "max heart rate": UCI["thalach"],
    "exercise angina": UCI["exang"],
    "oldpeak": UCI["oldpeak"],
    "ST slope": _coded(SLOPE, "upsloping", "flat", "downsloping", first=1),
}
HEART_FAILURE = {
    "age": AGE,
    "anaemia": _flag("anaemia"),
    "creatinine_phosphokinase": Term("creatine kinase"),
    "diabetes": _flag("diabetes"),
    "ejection_fraction": Term("ejection fraction", "%"),
    "high_blood_pressure": _flag("hypertension"),
    "platelets": Term("platelets", "per µL"),
    "serum_creatinine": Term("serum creatinine", "mg/dL"),
    "serum_sodium": Term("serum sodium", "mEq/L"),
    "sex": SEX,
    "smoking": _flag("smoking"),
    "time": Term("follow-up time", "days"),
}
FRAMINGHAM = {
    "male": SEX,
    "age": AGE,
    "education": Term("level of education"),
    "currentSmoker": _flag("current smoking"),
    "cigsPerDay": Term("cigarettes a day"),
    "BPMeds": _flag("blood pressure medication"),
    "prevalentStroke": _flag("earlier stroke"),
    "prevalentHyp": _flag("hypertension"),
    "diabetes": _flag("diabetes"),
    "totChol": Term("total cholesterol", "mg/dL"),
    "sysBP": Term("systolic blood pressure", "mmHg"),
    "diaBP": Term("diastolic blood pressure", "mmHg"),
    "BMI": Term("body mass index", "kg/m²"),
    "heartRate": Term("heart rate", "beats/min"),
    "glucose": Term("glucose", "mg/dL"),
}
VOCABULARIES = {
    "cleveland": Vocabulary("Cleveland", *CORONARY, UCI),
    "cleveland_kaggle": Vocabulary("Kaggle’s Cleveland", *CORONARY, KAGGLE),
    "uci_heart": Vocabulary("UCI’s four hospitals", *CORONARY, UCI),
    "merged_1190": Vocabulary("Merged heart data", *CORONARY, MERGED),
    "heart_failure": Vocabulary("Heart failure", "death", "died", HEART_FAILURE),
    "framingham": Vocabulary(
        "Framingham", "coronary disease within ten years", "had coronary disease within ten years", FRAMINGHAM
    ),
}
