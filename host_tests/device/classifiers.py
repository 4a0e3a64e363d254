# For nisps/test_classifier.py.

import nisps
from helpers import unmet


def blobs(rule=None):
    classifier = nisps.Classifier(3, ["low", "mid", "hög"], (4,), rule and nisps.Adam(0.03125))
    data = classifier.dataset()
    for i in range(18):
        x = [20000 + 4000 * (i % 3) + 64 * i, i * 7 % 5 / 1024, 5]
        classifier.add(data, x, classifier.classes[i % 3])
    return classifier, data


def train_and_save(rule, path):
    classifier, data = blobs(rule)
    classifier.fit(data, 60)
    nisps.save(path, classifier)
    return classifier.accuracy(data), classifier.trainer.optimizer.NAME


def load_and_ask(path):
    classifier = nisps.load(path)
    label, chances = classifier.predict([28500, 0.002, 5])
    return label, list(chances), [list(part) for part in classifier.net.input_scaling]


def bad_arguments():
    classifier, data = blobs()
    return unmet(
        (
            (lambda: nisps.Classifier(2, ["one"]), "at least two"),
            (lambda: nisps.Classifier(2, ["a", "a"]), "must differ"),
            (lambda: nisps.Classifier(2, ["a", 2]), "named by text"),
            (lambda: nisps.Classifier(2, ["a", "b"], 8), "hidden"),
            (lambda: classifier.add(data, [1, 2, 3], "top"), "unknown label 'top'"),
            (lambda: classifier.predict([1, 2, 3]), "not been fitted"),
            (lambda: classifier.fit(classifier.dataset()), "empty"),
        )
    )


def right_when_held_out(windows):
    right = 0
    for held_out in {recording for recording, _, _ in windows}:
        classifier = nisps.Classifier(6, sorted({label for _, label, _ in windows}))
        data = classifier.dataset(len(windows))
        for recording, label, features in windows:
            if recording != held_out:
                classifier.add(data, features, label)
        classifier.fit(data)
        right += sum(classifier.predict(x)[0] == y for r, y, x in windows if r == held_out)
    return right
