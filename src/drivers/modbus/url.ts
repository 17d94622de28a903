import * as z from "zod";
import { bareHost } from "../../base/network.ts";
import { explain } from "../../config/explain.ts";
import { baudRate, type Endpoint, endpointName } from "../../links/wire.ts";

export interface BusAddress {
  framing: "tcp" | "rtu";
  endpoint: Endpoint;
  /** The adapter hears its own requests. */
  echo: boolean;
}

const flag = z.enum(["true", "false", "1", "0", "on", "off"]).transform((given) => /true|1|on/.test(given));
const number = z.string().transform((given) => (/^\d+$/.test(given) ? Number(given) : given));

const gatewayOptions = z.strictObject({ echo: flag.default(false) });
const portOptions = z.strictObject({
  baud: number.pipe(baudRate).default(9600),
  parity: z.enum(["none", "even", "odd", "mark", "space"]).default("none"),
  stop_bits: number.pipe(z.literal([1, 2])).default(1),
  rs485: flag.default(false),
  ...gatewayOptions.shape,
});

const FORMS = "must be tcp://HOST:PORT, rtu+tcp://HOST:PORT or rtu:///dev/PORT?baud=9600&parity=none";

export const busAddress = z.string().transform((given, context): BusAddress => {
  const refuse = (message: string) => {
    context.addIssue(message);
    return z.NEVER;
  };
  const url = URL.parse(given);
  if (!url || url.username || url.hash) return refuse(FORMS);
  const query = Object.fromEntries(url.searchParams);
  if (Object.keys(query).length < url.searchParams.size) return refuse("gives an option twice");
  const options = <T>(schema: z.ZodType<T>, build: (options: T) => BusAddress) => {
    const { data, error } = schema.safeParse(query, { error: explain });
    const [issue] = error?.issues ?? [];
    return data
      ? build(data)
      : refuse(issue?.path.length ? `is wrong: ${String(issue.path[0])} ${issue.message}` : `${issue?.message}`);
  };

  if (url.protocol === "rtu:" && url.host === "" && /^\/./.test(url.pathname)) {
    const path = url.pathname.replace(/(?:%[0-9a-f]{2})+/gi, (code) =>
      Buffer.from(code.replaceAll("%", ""), "hex").toString(),
    );
    return options(portOptions, ({ baud, parity, stop_bits: stopBits, rs485, echo }) => ({
      framing: "rtu",
      endpoint: { kind: "serial", path, baudRate: baud, parity, stopBits, rs485 },
      echo,
    }));
  }
  if (!url.hostname || url.port === "0" || url.pathname.length > 1) return refuse(FORMS);
  const endpoint = { kind: "tcp", host: bareHost(url.hostname), port: Number(url.port || 502) } as const;
  if (url.protocol === "rtu+tcp:") return options(gatewayOptions, ({ echo }) => ({ framing: "rtu", endpoint, echo }));
  return url.protocol === "tcp:" && !url.search ? { framing: "tcp", endpoint, echo: false } : refuse(FORMS);
});

/** The address as a config gives it. */
export function urlOf({ framing, endpoint }: BusAddress): string {
  if (endpoint.kind === "tcp") return `${framing === "rtu" ? "rtu+" : ""}tcp://${endpointName(endpoint)}`;
  const { path, baudRate, parity, stopBits, rs485 } = endpoint;
  return `rtu://${path}?baud=${baudRate}&parity=${parity}${stopBits === 2 ? "&stop_bits=2" : ""}${rs485 ? "&rs485=true" : ""}`;
}
