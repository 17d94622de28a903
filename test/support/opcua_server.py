"""An asyncua server on loopback. Each line of JSON on standard input reads or sets a node from the inside."""
import asyncio, datetime, json, sys, uuid
from pathlib import Path

from asyncua import Server, ua
from asyncua.crypto.cert_gen import setup_self_signed_certificate
from asyncua.crypto.permission_rules import User, UserRole
from cryptography.x509.oid import ExtendedKeyUsageOID

settings = json.loads(sys.argv[1])
TYPES = {
    **{name: 0 for name in "SByte Byte Int16 UInt16 Int32 UInt32 Int64 UInt64".split()},
    "Boolean": False, "Float": 0.0, "Double": 0.0, "String": "", "ByteString": b"\0",
    "LocalizedText": ua.LocalizedText(""), "Guid": uuid.UUID(int=0),
    "DateTime": datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone.utc),
}


class Users:
    def get_user(self, iserver, username=None, password=None, certificate=None):
        if "login" not in settings or [username, password] == settings["login"]:
            return User(role=UserRole.User)


async def main():
    server = Server(user_manager=Users())
    await server.init()
    server.set_endpoint(f"opc.tcp://127.0.0.1:{settings['port']}")
    await server.set_application_uri("urn:test:server")
    if "certificate" in settings:
        key, certificate = (Path(f"{settings['certificate']}.{end}") for end in ("pem", "der"))
        await setup_self_signed_certificate(key, certificate, "urn:test:server", "localhost", [ExtendedKeyUsageOID.SERVER_AUTH], {})
        await server.load_certificate(certificate)
        await server.load_private_key(key)
        server.set_security_policy([ua.SecurityPolicyType[settings.get("policy", "Basic256Sha256_SignAndEncrypt")]])
    else:
        server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
    for number in range(settings.get("other_namespaces", 0)):
        await server.register_namespace(f"urn:test:other{number}")
    index = await server.register_namespace("urn:test:line")
    line = await server.nodes.objects.add_object(ua.NodeId("Line", index), f"{index}:Line")
    nodes = {}

    async def add(name, value, kind, writable=True):
        node = await line.add_variable(ua.NodeId(f"Line.{name}", index), f"{index}:{name}", value, ua.VariantType[kind])
        await node.set_writable(writable)
        nodes[name] = (node, ua.VariantType[kind])
        return node

    for name, value in TYPES.items():
        await add(name, value, name)
    await add("Door", False, "Boolean", False)
    await add("List", [1, 2], "Int16")
    speed = await add("Speed", 12.5, "Float")
    await speed.add_property(ua.NodeId(1, index), "0:EngineeringUnits", ua.EUInformation(DisplayName=ua.LocalizedText("m/min")))
    mode = await add("Mode", 1, "UInt32")
    await mode.add_property(ua.NodeId(2, index), "0:EnumStrings", [ua.LocalizedText(text) for text in ("Idle", "Run ${HOME}", "Idle")])
    many = [await add(f"Tag{number}", float(number), "Double") for number in range(settings.get("tags", 0))]

    async def change():
        for turn in range(10**9):
            for number, node in enumerate(many):
                await server.write_attribute_value(node.nodeid, ua.DataValue(ua.Variant(number + turn / 1000)))
            await asyncio.sleep(1)

    async with server:
        changing = asyncio.create_task(change())
        print("true", flush=True)
        while text := await asyncio.to_thread(sys.stdin.readline):
            name, *given = json.loads(text)
            if name == "sessions":
                print(len(server.bserver.clients), flush=True)
                continue
            if name == "forget subscriptions":
                service = server.iserver.subscription_service
                await service.delete_subscriptions(list(service.subscriptions))
                print("true", flush=True)
                continue
            node, kind = nodes[name]
            if given:
                status = ua.StatusCode(getattr(ua.StatusCodes, given[1] if len(given) > 1 else "Good"))
                await server.write_attribute_value(node.nodeid, ua.DataValue(ua.Variant(given[0], kind), status))
            found = (await node.read_data_value(False)).Value
            value = found.Value.Text if kind == ua.VariantType.LocalizedText else found.Value
            shown = str(value) if kind.name.endswith("64") else value
            print(json.dumps([found.VariantType.name, shown], default=lambda one: one.hex() if isinstance(one, bytes) else str(one)), flush=True)


asyncio.run(main())
