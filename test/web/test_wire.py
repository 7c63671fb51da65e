"""Messages come back as they were sent, and a request's fields are checked."""

import json
import math
import random
import weakref

import numpy as np
import pytest

from gridpilot.errors import BadInput
from gridpilot.web import wire
from gridpilot.web.request import Request


@pytest.mark.parametrize("seed", range(20))
def test_arrays_of_any_type_and_length_come_back_aligned(seed):
    rng = np.random.default_rng(seed)
    arrays = [rng.integers(0, 100, (rng.integers(4), 3)).astype(each).T for each in wire.TYPES]
    data = wire.encode({"text": "é" * seed, "nested": [{"array": each} for each in arrays]})
    message = wire.decode(data)
    assert message["text"] == "é" * seed
    for sent, got in zip(arrays, message["nested"], strict=True):
        assert (got["array"].dtype, got["array"].tolist()) == (sent.dtype, sent.ravel().tolist())
    end = 4 + int.from_bytes(data[:4], "little")
    offsets = [end + each["array"]["$array"][1] for each in json.loads(data[4:end])["nested"]]
    assert {each % 8 for each in offsets} == {0}


def test_what_javascript_cannot_parse_is_not_sent():
    message = {"numbers": (math.nan, np.float32("inf"), np.int64(3), np.bool_(True))}
    assert wire.encode(message) == '{"numbers":[null,null,3,true]}'


def test_an_array_is_let_go_as_soon_as_it_is_encoded():
    array = np.zeros(10)
    watched = weakref.ref(array)
    wire.encode({"array": array})
    del array
    assert watched() is None


def test_a_spoilt_message_is_read_or_refused():
    rng, refused = random.Random(1), 0
    whole = wire.encode({"name": "x", "body": {"a": np.arange(5, dtype="int32"), "b": b"abc"}})
    for _ in range(3000):
        data = bytearray(whole[: rng.choice([len(whole), rng.randrange(1, len(whole))])])
        data[rng.randrange(len(data))] = rng.choice(b'0159-.e"[]{},\xff')
        try:
            assert wire.decode(bytes(data)) is not None
        except BadInput:
            refused += 1
    assert refused > 1000


@pytest.mark.parametrize("value", [None, True, "1", [1], math.nan, math.inf, 10**400, -1, 11])
def test_a_number_must_be_one_and_in_range(value):
    for read in (Request.number, Request.integer):
        with pytest.raises(BadInput, match=r"speed must be a .*number from 0 to 10"):
            read(Request({"speed": value}), "speed", 0, 10)


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (lambda request: request.text("x", 3), "four"),
        (lambda request: request.choice("x", ["bfs"]), "my.py:search"),
        (lambda request: request.flag("x"), "false"),
        (lambda request: request.array("x", "uint8", 3), np.zeros(4, "uint8")),
        (lambda request: request.array("x", "uint8", 3), np.zeros(2, "int32")),
        (lambda request: request.array("x", "float32", 3), np.full(2, np.nan, "float32")),
        (lambda request: request.parts("x", 1), [{}, {}]),
        (lambda request: request.part("x"), [{}]),
    ],
)
def test_a_field_that_is_not_as_described_is_named(read, value):
    with pytest.raises(BadInput, match="x must"):
        read(Request({"x": value}))
