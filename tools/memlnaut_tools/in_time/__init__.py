"""The commands' side of the models in time: classifiers of takes, and generators of tunes."""
