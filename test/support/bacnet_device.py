"""A bacpypes3 device on loopback, or one behind a router there. Each line of JSON on standard input reads or sets a property."""
import asyncio, json, sys

from bacpypes3.app import Application
from bacpypes3.errors import UnrecognizedService
from bacpypes3.local.analog import AnalogInputObject, AnalogOutputObject, AnalogValueObject
from bacpypes3.local.binary import BinaryInputObject, BinaryOutputObject
from bacpypes3.local.device import DeviceObject
from bacpypes3.local.multistate import MultiStateOutputObject
from bacpypes3.local.networkport import NetworkPortObject
from bacpypes3.primitivedata import ObjectIdentifier
from bacpypes3.vlan import VirtualNetwork

settings = json.loads(sys.argv[1])


def made(kind, name, number, label, value, **more):
    return kind(objectIdentifier=(name, number), objectName=label, presentValue=value, outOfService=False, eventState="normal", **more)


def device(instance):
    return DeviceObject(
        objectIdentifier=("device", instance), objectName=f"AHU {instance}", vendorIdentifier=999,
        maxApduLengthAccepted=settings.get("max_apdu", 1476), segmentationSupported="no-segmentation",
    )


def virtual_port(number, mac):
    return NetworkPortObject(
        objectIdentifier=("network-port", number), objectName="bus", networkType="virtual", protocolLevel="bacnet-application",
        networkInterfaceName="bus", networkNumber=5, networkNumberQuality="configured", macAddress=bytes([mac]),
    )


async def main():
    objects = [
        made(AnalogInputObject, "analog-input", 1, "Supply Temp", 18.3, units="degrees-celsius", reliability="no-fault-detected"),
        made(AnalogOutputObject, "analog-output", 1, "Valve", 10.0, units="percent", relinquishDefault=10.0),
        made(AnalogValueObject, "analog-value", 1, "Setpoint", 20.0, units="degrees-celsius"),
        made(BinaryInputObject, "binary-input", 1, "Filter", "inactive"),
        made(BinaryOutputObject, "binary-output", 1, "Fan", "inactive", relinquishDefault="inactive"),
        made(MultiStateOutputObject, "multi-state-output", 1, "Mode", 1, numberOfStates=3, stateText=["Off", "Heat", "Cool"], relinquishDefault=1),
        *(made(AnalogValueObject, "analog-value", 100 + at, f"Tag {at}", at + 0.5, units="no-units") for at in range(settings.get("tags", 0))),
    ]
    # A mask of 32 bits leaves it no broadcast address.
    port = NetworkPortObject(f"127.0.0.1/32:{settings['port']}", objectIdentifier=("network-port", 1), objectName="ip", networkNumber=1, networkNumberQuality="configured")
    if settings.get("routed"):
        VirtualNetwork("bus")
        router = Application.from_object_list([device(1), port, virtual_port(2, 1)])
        app = Application.from_object_list([device(settings.get("instance", 1234)), virtual_port(1, 12), *objects])
    else:
        app = Application.from_object_list([device(settings.get("instance", 1234)), port, *objects])
    if settings.get("single_reads"):
        async def refuse(apdu):
            raise UnrecognizedService()
        app.do_ReadPropertyMultipleRequest = refuse
    await asyncio.sleep(0.2)
    print("true", flush=True)
    while text := await asyncio.to_thread(sys.stdin.readline):
        name, key, *given = json.loads(text)
        target = app.get_object_id(ObjectIdentifier(name))
        if len(given) == 2:
            await target.write_property(key, target.get_property_type(key)(given[0]), priority=given[1])
        elif given:
            setattr(target, key, given[0])
        value = getattr(target, key)
        if key == "priorityArray":
            value = {at + 1: getattr(one, one._choice) for at, one in enumerate(value) if one._choice != "null"}
        print(json.dumps(value), flush=True)


asyncio.run(main())
