"""An aiosmtpd that wants STARTTLS and a login, and prints each mail as a line of JSON. It refuses nobody@example.com."""
import asyncio
import email
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

port, cert, key = sys.argv[1:]
context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
context.load_cert_chain(cert, key)


class Handler:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address == "nobody@example.com":
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        headers = {name.lower(): str(value) for name, value in mail.items()}
        print(json.dumps({"to": envelope.rcpt_tos, "headers": headers, "text": mail.get_body(("plain",)).get_content(), "files": {one.get_filename(): one.get_content() for one in mail.iter_attachments()}}), flush=True)
        return "250 OK"


def check(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"box@example.com", b"s3cret/pass"), handled=False)


async def main():
    def session():
        return SMTP(Handler(), hostname="mail", tls_context=context, require_starttls=True, auth_required=True, authenticator=check)

    await asyncio.get_running_loop().create_server(session, "127.0.0.1", int(port))
    print("null", flush=True)
    await asyncio.Event().wait()


asyncio.run(main())
