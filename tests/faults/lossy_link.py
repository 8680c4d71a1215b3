"""A link to a server on loopback that can lose a reply after the server has committed."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class _Relay(socketserver.BaseRequestHandler):
    posting = False

    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.far_port)) as far:
            threading.Thread(target=self._carry_requests, args=[far], daemon=True).start()
            while reply := far.recv(65536):
                if self.posting and self.server.replies_to_lose and reply.startswith(b"HTTP/1.1 200"):
                    self.server.replies_to_lose -= 1
                    break
                self.request.sendall(reply)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)

    def _carry_requests(self, far):
        with suppress(OSError):
            while request := self.request.recv(65536):
                if request.startswith((b"GET ", b"POST ")):
                    self.posting = request.startswith(b"POST /personas/result")
                far.sendall(request)
            far.shutdown(socket.SHUT_RDWR)


@contextmanager
def lossy_link(far_port):
    """Set `replies_to_lose` on what this gives; it counts down as they are lost."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relay) as link:
        link.daemon_threads, link.far_port, link.replies_to_lose = True, far_port, 0
        link.url = f"http://127.0.0.1:{link.server_address[1]}"
        threading.Thread(target=link.serve_forever, daemon=True).start()
        try:
            yield link
        finally:
            link.shutdown()
