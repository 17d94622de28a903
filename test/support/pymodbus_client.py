"""Makes each request of a JSON list with pymodbus, and prints the answers. A request is [method, address, argument, type?, word order?]."""
import json
import sys

from pymodbus.client import ModbusTcpClient

client = ModbusTcpClient("127.0.0.1", port=int(sys.argv[1]), timeout=20, retries=0)
client.connect()


def answer(method, address, argument, kind=None, order="big"):
    kind = kind and client.DATATYPE[kind]
    if method.startswith("read"):
        reply = getattr(client, method)(address, count=argument)
    else:
        reply = getattr(client, method)(address, client.convert_to_registers(argument, kind, order) if kind else argument)
    if reply.isError():
        return f"exception {reply.exception_code}"
    if method.startswith("write"):
        return "done"
    if not kind:
        return reply.registers or reply.bits[:argument]
    value = client.convert_from_registers(reply.registers, kind, order)
    return "NaN" if value != value else value


print(json.dumps([answer(*request) for request in json.loads(sys.argv[2])]))
