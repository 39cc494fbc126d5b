"""Everything that can be named in a config, as ``module:attribute`` so nothing heavy loads."""

from importlib import import_module
from typing import Any

READERS = {
    "table": "corpus.table_reader:TableReader",
    "folder": "corpus.folder_reader:FolderReader",
    "spc": "corpus.spc:SpcReader",
    "demo": "corpus.table_reader:TableReader",
}

EXTRACTORS = {
    "egemaps": "features.smile:Egemaps",
    "compare": "features.smile:Compare",
    "is12": "features.smile:Is12",
    "prosody": "features.prosody:Prosody",
    "trillsson": "features.trillsson:Trillsson",
    "encoder": "features.encoder:Encoder",
}

AUGMENT = "audio.augment:augment"

MODELS = {
    "ridge": "models.ridge:Ridge",
    "svm": "models.svm:Svm",
    "forest": "models.forest:Forest",
    "knn": "models.knn:Knn",
    "logistic": "models.logistic:Logistic",
    "asymmetric_ae": "models.asymmetric_autoencoder:AsymmetricAutoencoder",
    "stacked_ae": "models.asymmetric_autoencoder:StackedAutoencoder",
    "cnn": "models.cnn:Cnn",
}
NETWORKS = ("asymmetric_ae", "stacked_ae", "cnn")
REGRESSORS = ("ridge",)

# Feature sets made of the ratings. They hold the label, so only the anomaly study takes them.
RATING_FEATURES = ("bf5", "bf55")

FIGURES = {
    "labels": "report.figures.data:labels",
    "balance": "report.figures.data:balance",
    "recordings": "report.figures.data:recordings",
    "uar": "report.figures.results:uar",
    "confounds": "report.figures.results:confounds",
    "roc": "report.figures.results:roc",
    "confusion": "report.figures.results:confusion",
    "calibration": "report.figures.results:calibration",
    "published": "report.figures.results:published",
    "audit": "report.figures.results:audit",
    "explanation": "report.figures.results:explanation",
    "augmentation_examples": "report.figures.augmentation:examples",
    "augmentation_signals": "report.figures.augmentation:signals",
    "augmentation_uar": "report.figures.augmentation:uar",
    "training": "report.figures.networks:training",
    "depth": "report.figures.networks:depth",
    "anomaly_roc": "report.figures.anomaly:roc",
    "anomaly_contamination": "report.figures.anomaly:contamination",
    "anomaly_histograms": "report.figures.anomaly:histograms",
    "anomaly_threshold": "report.figures.anomaly:threshold",
    "anomaly_selection": "report.figures.anomaly:selection",
    "best": "report.figures.results:best",
}


def load(entry: str) -> Any:
    module, attribute = entry.split(":")
    return getattr(import_module(f"voxtraits.{module}"), attribute)
