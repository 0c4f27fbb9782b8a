"""The words that people put in column names."""

import re
from functools import lru_cache

from gesteme.motion.roles import plain_name

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_LENGTH = r"[mc]?m|met(?:er|re)s?|px|pixels?|in|norm\w*"
_SENSOR = re.compile(
    r"acc|gyr|(^|_)(mag|grav|rot|ori|quat|eul|ang|vel|speed|force|moment|torque|imu|sensor|emg|lin|attitude|compass|omega)"
)
_CONFIDENCE = r"visibility|vis|confidence|conf|likelihood|score|presence|prob(ability)?|(tracking_?)?state|tracked"

_TIME_UNITS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milli_?sec(ond)?s?",
    "us": "[uµμ]s|usecs?|micros|micro_?sec(ond)?s?",
    "ns": "ns|nsecs?|nanos|nano_?sec(ond)?s?",
    "ticks": "ticks?",
    "min": "mins?|minutes?",
    "frames": "frames?|samples?",
}
_NUMBER = r"(_?(id|ids|idx|index|no|nr|num|number|count|counter|name))?"
_TIME = r"time_?(stamp|code)?s?|date_?time|elapsed|zeit|temps|tiempo"

# For each purpose, the names that serve it, best first.
_PURPOSES = {
    "frame": (rf"frame{_NUMBER}|frames|n_?frame", rf"(?!sample_?(id|name))(sample|packet|time_?step){_NUMBER}"),
    "time": (
        rf"{_TIME}|seconds_elapsed|secs?|seconds|millis(econds)?|ms|micros(econds)?|nanos(econds)?|ticks?",
        rf"(?!delta)(.*_)?({_TIME})(_.*)?",
        rf"(t|ts|epoch|clock)(_({'|'.join(_TIME_UNITS.values())}))?",
        "date",
    ),
    "label": (
        r"labels?",
        r"(gesture|class|activity|action|sign|exercise|annotation|target|category)(_?name)?|.*_label|label_name",
        rf"(label|gesture|class|activity|action|sign|exercise){_NUMBER}",
    ),
    "subject": (rf"(subject|participant|user|performer|signer|actor){_NUMBER}",),
    "take": (
        rf"(take|trial|rep|repetition|seq|sequence|session|recording|clip|video|example|sample|segment){_NUMBER}",
    ),
    "person": (rf"(person|body|track|tracking|skeleton|individual|player){_NUMBER}",),
    "part": (rf"hand{_NUMBER}|handedness|hand_(label|type|side)|side", "type|part"),
    "point": (
        rf"(landmark|joint|keypoint|key_point|point|marker|node|body_?part|lm|kp){_NUMBER}|joint_type",
        "name|id",
    ),
    "": (r"unnamed(_\d+)?|idx|row(_?id)?|counter|sub_?frame|fps|split|dt|delta_?t(ime)?|file(_?name)?",),
}
_AMBIGUOUS = re.compile(r"(?i)hand|body|point|marker|node|joint|landmark|side|part|track|segment|type|t")


def may_be_channel(name: str) -> bool:
    """Whether a name that sorts the rows of a skeleton's table could, among sensors, be one more sensor."""
    return bool(_AMBIGUOUS.fullmatch(name))


def purposes_of(names: dict[int, str]) -> tuple[dict[str, int], set[int]]:
    """The best column for each purpose, such as "time", and all the columns that are not measurements."""
    plain = {at: plain_name(_BRACKETED.sub("", name)) for at, name in names.items()}
    purposes: dict[str, int] = {}
    # A glove has a sensor on the index finger.
    bookkeeping = {at for at, name in plain.items() if name == "index" and "middle" not in plain.values()}
    for purpose, patterns in _PURPOSES.items():
        for pattern in patterns:
            found = [at for at, name in plain.items() if re.fullmatch(pattern, name)]
            found = [at for at in found if at not in bookkeeping]
            if purpose == "time":
                found.sort(key=lambda at: time_unit_of(names[at]) is None)
            if found and purpose:
                purposes.setdefault(purpose, found[0])
            bookkeeping.update(found)
    return purposes, bookkeeping


@lru_cache(maxsize=64)
def spelled_columns(header: tuple[str, ...]) -> frozenset[int]:
    """The columns, such as labels, in which `01` is not `1`."""
    purposes, _ = purposes_of(dict(enumerate(header)))
    return frozenset(at for purpose, at in purposes.items() if purpose not in ("time", "frame"))


def time_unit_of(name: str) -> str | None:
    """The unit in a name such as `Time (ms)` or `start_frame`."""
    words = re.sub(r"^frame_(?=time)|^sample_(?=time)", "", plain_name(name))
    found = (unit for unit, spellings in _TIME_UNITS.items() if re.search(rf"(^|_)({spellings})(_|$)", words))
    return next(found, None)


def axis_of(names: dict[int, str]) -> dict[int, tuple[str, str]]:
    """For each column that is a coordinate, the rest of its name and its axis: `LeftWrist.X` is `LeftWrist`, x."""
    bare = {at: _without_unit(name) for at, name in names.items()}
    lowered = {name.lower() for name in bare.values()}
    axes = {}
    for at, name in bare.items():
        words = [word for word in _WORD.finditer(name) if word[0] in "xyzXYZ" and len(word[0]) == 1]
        if words:
            axes[at] = (_without(name, words[-1].start(), words[-1].end()), words[-1][0].lower())
        elif name[-1:].lower() in tuple("xyz") and {name[:-1].lower() + axis for axis in "xy"} <= lowered:
            axes[at] = (name[:-1], name[-1].lower())
    return axes


def confidence_of(name: str, *, alone: bool = False) -> str | None:
    """The `stem_key` of the point whose visibility this column holds. With `alone`, only unmistakable words count."""
    words = [word.lower() for word in _WORD.findall(name.replace("TrackingState", "State"))]
    words = [word for word in words if word != "tracking"]
    pattern = "visibility|confidence|likelihood|presence" if alone else _CONFIDENCE + "|[vcps]"
    found = [at for at, word in enumerate(words) if re.fullmatch(pattern, word)]
    return stem_key("_".join(words[: found[-1]] + words[found[-1] + 1 :])) if found else None


def stem_key(stem: str) -> str:
    """What the columns of one point share, however each is spelled."""
    return "".join(word.lower() for word in _WORD.findall(stem) if word.lower() not in ("pos", "position"))


def is_sensor(name: str) -> bool:
    """Whether an x, y or z column measures something other than a place."""
    unit = _BRACKETED.search(name)
    if unit and _without_unit(name) != name and not re.fullmatch(_LENGTH, unit[1], re.I):
        return True
    return bool(_SENSOR.search(plain_name(name)) or re.fullmatch(r"(?i)[abfgmqrvw][xyz]", name))


def _without_unit(name: str) -> str:
    bracketed = _BRACKETED.search(name)
    if bracketed and not re.fullmatch(r"(?i)[xyz]|\d+", bracketed[1]):
        return name[: bracketed.start()].rstrip()
    return re.sub(rf"(?<=[_ .][xyzXYZ])[_ ]({_LENGTH})$", "", name)


def _without(name: str, start: int, end: int) -> str:
    before, after = name[:start].rstrip(" _.-:/(["), name[end:].lstrip(" _.-:/)]")
    return f"{before}_{after}" if before and after else before or after
