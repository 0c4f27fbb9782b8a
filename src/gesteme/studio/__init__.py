"""The studio: a local web page for recording, labelling, training and trying. It needs the `studio` extra."""
