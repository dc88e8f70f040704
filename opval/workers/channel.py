"""Numbered messages between the runner and a worker, whose library may write to the socket too."""

import pickle
import socket
import struct
from collections.abc import Sequence

_HEADER = struct.Struct("8sQQ")
_MAGIC = b"\0opval\r\n"
_READ_BYTES = 2**17
_MOST_DESCRIPTORS = 8


class Garbled(Exception):
    """What came is not the message that was due."""


class Channel:
    def __init__(self, end: socket.socket) -> None:
        self._socket, self._unread = end, bytearray()
        self.descriptors: list[int] = []  # the last that came
        self.fileno, self.close = end.fileno, end.close

    def send(self, number: int, message: object, descriptors: Sequence[int] = ()) -> None:
        body = pickle.dumps(message)
        frame = _HEADER.pack(_MAGIC, number, len(body)) + body
        if descriptors:
            frame = frame[socket.send_fds(self._socket, [frame], descriptors) :]
        if frame:
            self._socket.sendall(frame)

    def read(self) -> None:
        """Wait for more bytes. Raises EOFError once the other end has closed."""
        try:
            data, descriptors, *_ = socket.recv_fds(self._socket, _READ_BYTES, _MOST_DESCRIPTORS)
        except ConnectionError:
            raise EOFError from None
        if not data:
            raise EOFError
        self._unread += data
        self.descriptors = descriptors or self.descriptors

    @property
    def has_unread(self) -> bool:
        return bool(self._unread)

    def take(self, number: int) -> object:
        """The next message, which must have this number. None until all of it has been read."""
        unread = self._unread
        if len(unread) < _HEADER.size:
            return None
        magic, found, size = _HEADER.unpack_from(unread)
        if (magic, found) != (_MAGIC, number):
            raise Garbled
        if len(unread) < (end := _HEADER.size + size):
            return None
        try:
            message = pickle.loads(unread[_HEADER.size : end])
        except Exception:  # damaged bytes can raise any kind
            raise Garbled from None
        del unread[:end]
        return message
