# Models in time: layers over frames, the classifier of gestures and the generator of phrases.
