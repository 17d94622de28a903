// As much of the library as is used. It comes with no types.
declare module "net-snmp" {
  export interface Varbind {
    oid: string;
    type: number;
    value: unknown;
  }
  export type Done<Result> = (error: Error | null, result: Result) => void;
  export interface Session {
    get(oids: string[], done: Done<Varbind[]>): void;
    getBulk(oids: string[], nonRepeaters: number, maxRepetitions: number, done: Done<Varbind[][]>): void;
    set(varbinds: Varbind[], done: Done<Varbind[]>): void;
    on(event: "error", listener: (error: Error) => void): void;
    onSimpleGetResponse(request: { responseCb(error: Error): void }, message: { hasAuthentication(): boolean }): void;
    close(): void;
  }
  const snmp: {
    Version2c: number;
    Version3: number;
    SecurityLevel: Record<"noAuthNoPriv" | "authNoPriv" | "authPriv", number>;
    AuthProtocols: Record<string, number>;
    PrivProtocols: Record<string, number>;
    ObjectType: Record<
      "Integer" | "OctetString" | "OID" | "IpAddress" | "Counter" | "Gauge" | "TimeTicks" | "Opaque" | "Counter64",
      number
    > &
      Record<number, string>;
    isVarbindError(varbind: Varbind): boolean;
    createSession(host: string, community: string, options: object): Session;
    createV3Session(host: string, user: object, options: object): Session;
  };
  export default snmp;
}
