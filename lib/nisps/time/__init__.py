# Models in time: layers over frames, the classifier of gestures and the generator of phrases.
# Its tables are here, and not with the rest, as a Pico's instrument has no heap for them.

HOMES = {
    "Conv1D": "convolution",
    "Embedding": "embedding",
    "GRU": "recurrence",
    "Generator": "generator",
    "MaxPool1D": "pooling",
    "MeanPool1D": "pooling",
    "SequenceClassifier": "classifier",
    "Stream": "stream",
    "TiedOutput": "embedding",
}
# By their names in a file. They are not registered, as that would keep their modules in memory.
LAYERS = {
    "conv1d": "Conv1D",
    "embedding": "Embedding",
    "gru": "GRU",
    "max_pool1d": "MaxPool1D",
    "mean_pool1d": "MeanPool1D",
    "tied_output": "TiedOutput",
}


def class_named(name: str) -> type:
    return getattr(__import__("nisps.time." + HOMES[name], None, None, (name,)), name)
