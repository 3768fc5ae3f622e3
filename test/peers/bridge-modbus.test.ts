/** Modbus against pymodbus, in both directions. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { named, scratchFile } from "../support/feeds.ts";
import { background, freePort, liveFeed, python } from "../support/live-feed.ts";
import { HOST, scratchFolder, TRAINER } from "../support/programs.ts";
import { ptyPair, until } from "../support/pty.ts";

/** Devices 1 and 2. Device 1 takes a second over its fifth request for register 0. */
const SERVER = `
import asyncio, sys, time
from pymodbus.constants import Endian
from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.payload import BinaryPayloadBuilder
from pymodbus.server.async_io import ModbusSerialServer
from pymodbus.transaction import ModbusRtuFramer

class Slow(ModbusSequentialDataBlock):
    asked = 0
    def getValues(self, address, count=1):
        self.asked += address == 0
        if address == 0 and self.asked == 5:
            time.sleep(1)
        return super().getValues(address, count)

inputs = BinaryPayloadBuilder(byteorder=Endian.Big, wordorder=Endian.Little)
inputs.add_32bit_float(91.5)
inputs.add_32bit_int(-70000)
first = ModbusSlaveContext(
    hr=Slow(0, [6000] + [0] * 9 + [0x7FFF]), ir=ModbusSequentialDataBlock(0, inputs.to_registers()), zero_mode=True)
second = ModbusSlaveContext(hr=ModbusSequentialDataBlock(0, [24]), zero_mode=True)

async def serve():
    context = ModbusServerContext({1: first, 2: second}, single=False)
    server = ModbusSerialServer(context, ModbusRtuFramer, port=sys.argv[1], baudrate=115200, ignore_missing_slaves=True)
    await server.start()
    print("open")
    await asyncio.Event().wait()
asyncio.run(serve())`;

const MAP = `name,device,register,type,order,scale,unit,invalid
rpm,1,40001,,,0.25,rpm,
oil,1,40011,int16,,,kPa,0x7FFF
coolant,1,30001,float32,CDAB,,degC,
energy,1,30003,int32,CDAB,,Wh,
volts,2,40001,,,,V,
beyond,2,40500,,,,,
absent,3,40001,,,,,
`;

test("pymodbus devices are polled, past an exception, an absent device and a late reply", async () => {
  const cable = await ptyPair();
  const server = python(SERVER, cable.device);
  await until(() => server.output);
  const source = { serial: cable.gateway, registers: scratchFile("map.csv", MAP), pollMs: 50, timeoutMs: 300 };
  const signals = named("rpm", "oil", "coolant", "energy", "volts", "beyond", "absent");
  const { feed, frames, readings, problems } = await liveFeed(source, signals);
  const right = ["1", 1500, Number.NaN, 91.5, -70_000, 24, Number.NaN, Number.NaN];
  await until(() => readings.filter(([, slot]) => slot === 0).length >= 20);
  await until(() => frames.at(-1).join() === right.join() && feed.status().dropped.exception);
  expect(frames.flatMap((frame) => frame.filter((value, at) => !Number.isNaN(value) && value !== right[at]))).toEqual(
    [],
  );
  expect(feed.status().dropped["late-reply"]).toBeGreaterThan(0);
  expect(problems).toContain("Modbus device 3 does not answer");
  expect(problems).toContain("Modbus device 2 refuses to give beyond (address 499): exception 2");
});

const DATA = "oil (bar),mode\n2.5,idle\n3.5,run\n4.5,run\n";

async function simulatedDevice() {
  const cable = await ptyPair();
  const map = join(scratchFolder(), "map.csv");
  const flags = ["--serial", cable.device, "--protocol", "modbus", "--describe", map];
  const device = background(process.execPath, TRAINER, "simulate", scratchFile("data.csv", DATA), ...flags);
  await until(() => device.log.includes("playing"));
  return { cable, map, device };
}

test("pymodbus reads what simulate serves", async () => {
  const { cable } = await simulatedDevice();
  const client = python(
    `import struct, sys
from pymodbus.client import ModbusSerialClient
client = ModbusSerialClient(sys.argv[1], baudrate=115200, timeout=60)
for _ in range(3):
    print(*struct.unpack(">2f", struct.pack(">4H", *client.read_holding_registers(0, 4, slave=1).registers)))`,
    cable.gateway,
  );
  await client.done;
  expect(client.output).toBe("2.5 0.0\n3.5 1.0\n4.5 1.0\n");
});

test("probe shows what simulate serves", async () => {
  const { cable, map, device } = await simulatedDevice();
  const flags = ["--serial", cable.gateway, "--registers", map, "--poll", "100ms", "--timeout", "60s", "--for", "1h"];
  const probe = background(process.execPath, HOST, "probe", ...flags);
  // The device ends at the poll after its last row.
  await device.done;
  probe.child.kill("SIGINT");
  expect(await probe.done).toBe(0);
  expect(probe.output).toMatch(/^1 +oil +4\.5 +bar +3 .*\n1 +mode +run +3 /m);
});

/** Holding registers 0 and 1, with 2 missing, and a few coils and discrete inputs. */
const TCP_SERVER = `
import asyncio, sys
from pymodbus.datastore import ModbusSequentialDataBlock as Block, ModbusServerContext, ModbusSlaveContext
from pymodbus.server.async_io import ModbusTcpServer
from pymodbus.transaction import ModbusRtuFramer, ModbusSocketFramer

async def serve():
    device = ModbusSlaveContext(hr=Block(0, [1500, 0x0058]), co=Block(0, [0] * 9 + [1]), di=Block(0, [1]), zero_mode=True)
    framer = ModbusRtuFramer if sys.argv[2] == "true" else ModbusSocketFramer
    server = ModbusTcpServer(ModbusServerContext(device), framer, address=("127.0.0.1", int(sys.argv[1])), allow_reuse_address=True)
    await server.serve_forever()
asyncio.run(serve())`;

const BIT_MAP = `name,register,bit
rpm,40001,
low_oil,40002,3
mode,40002,4-7
spare,40003,
fan,00009,
run,00010,
stop,10001,
`;

test.each([false, true])("pymodbus is read over TCP (RTU frames: %s), and again once it is back", async (rtu) => {
  const port = await freePort();
  const source = {
    tcp: `127.0.0.1:${port}`,
    rtu,
    registers: scratchFile("map.csv", BIT_MAP),
    pollMs: 50,
    timeoutMs: 30_000,
  };
  const { frames, links, problems } = await liveFeed(source, named(...BIT_MAP.match(/(?<=\n)\w+/g)));
  for (const round of [1, 2]) {
    await until(() => links.length === 2 * round - 1);
    frames.length = 0;
    const server = python(TCP_SERVER, String(port), String(rtu));
    await until(() => frames.length > 0);
    expect(frames[0]).toEqual(["1", 1500, 1, 5, Number.NaN, 0, 1, 1]);
    server.child.kill("SIGKILL");
    await server.done;
  }
  expect(links[0]).toBe(`127.0.0.1:${port}: ECONNREFUSED`);
  expect(problems).toEqual(["Modbus device 1 refuses to give spare (address 2): exception 2"]);
});

test("pymodbus reads the bits that simulate serves over TCP", async () => {
  const port = String(await freePort());
  const data = scratchFile("data.csv", "rpm,low_oil,mode,fan,run\n1500,1,5,0,1\n1501,0,4,1,0\n");
  const flags = ["--tcp", `127.0.0.1:${port}`, "--registers", scratchFile("map.csv", BIT_MAP)];
  const device = background(process.execPath, TRAINER, "simulate", data, ...flags);
  await until(() => device.log.includes("playing"));
  const client = python(
    `import sys
from pymodbus.client import ModbusTcpClient
client = ModbusTcpClient("127.0.0.1", int(sys.argv[1]), timeout=60)
print(client.read_holding_registers(0, 2, slave=1).registers, client.read_coils(8, 2, slave=1).bits[:2])`,
    port,
  );
  await client.done;
  expect(client.output).toBe("[1500, 88] [False, True]\n");
});
