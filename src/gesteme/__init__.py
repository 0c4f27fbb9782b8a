"""Teach a computer gestures from a few examples, then recognise them in files or live."""
