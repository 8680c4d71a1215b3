import json
import socket
from contextlib import contextmanager
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from websockets.client import ClientProtocol
from websockets.frames import Opcode
from websockets.uri import parse_uri

from soak.opponents.connection import BotConnection

LENGTHS = st.sampled_from([0, 1, 117, 118, 125, 126, 127, 700, 65_535, 65_536])


@contextmanager
def connected():
    """Our end, and the library's client with its socket."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as peer:
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        ours, client = BotConnection(listener.accept()[0], lambda: None), ClientProtocol(parse_uri("ws://127.0.0.1"))
        client.send_request(client.connect())
        peer.sendall(b"".join(client.data_to_send()))
        assert ours.open(10)
        client.receive_data(peer.recv(4096))
        client.events_received()
        yield ours, client, peer
        ours.close()


@given(st.lists(st.tuples(LENGTHS, st.booleans()), min_size=1, max_size=4), st.sampled_from([1, 3, 7, 30_000]))
def test_messages_arrive_whole_however_they_are_framed_and_split(messages, piece):
    with connected() as (ours, client, peer):
        for length, fragmented in messages:
            text = (b"abcdefg" * length)[:length]
            client.send_text(text[: length // 2] if fragmented else text, fin=not fragmented)
            client.send_ping(b"there?")
            if fragmented:
                client.send_continuation(text[length // 2 :], fin=True)
            data, heard = b"".join(client.data_to_send()), []
            cuts = [*range(0, min(len(data), 16), piece), *range(16, len(data), 30_000), len(data)]
            for start, end in pairwise(cuts):
                peer.sendall(data[start:end])
                heard.append(ours.receive(0))
            assert ([each for each in heard if each is not None] or [ours.receive(10)]) == [text]


@given(LENGTHS.filter(lambda length: length < 1000))
def test_the_library_reads_what_we_send(length):
    with connected() as (ours, client, peer):
        ours.send({"a": "x" * length})
        client.receive_data(peer.recv(4096))
        (frame,) = client.events_received()
        assert (frame.opcode, json.loads(frame.data)) == (Opcode.TEXT, {"a": "x" * length})
