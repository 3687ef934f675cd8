"""A small SMTP server on loopback, which can limit, refuse and hang up as providers do."""

import email
import email.policy
import re
import socketserver
import threading
from contextlib import contextmanager


class Handler(socketserver.StreamRequestHandler):
    """`server.answer(verb, recipient)` gives a reply in place of the usual one. An empty reply hangs up."""

    def handle(self):
        self.server.connections += 1
        self.wfile.write(b"220 Ready\r\n")
        recipient = ""
        for line in self.rfile:
            verb = line[:4].decode().upper()
            if verb == "RCPT":
                recipient = re.search("<(.*)>", line.decode())[1]
            elif verb == "DATA":
                self.wfile.write(b"354 Go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
            reply = self.server.answer(verb, recipient)
            if reply == "":
                return
            if reply is None and verb == "DATA":
                self.server.mail.append(email.message_from_bytes(text, policy=email.policy.default))
            self.wfile.write(f"{reply or ('221 Bye' if verb == 'QUIT' else '250 OK')}\r\n".encode())


@contextmanager
def mail_service():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.mail, server.connections, server.answer = [], 0, lambda verb, recipient: None
        server.port, server.daemon_threads = server.server_address[1], True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
