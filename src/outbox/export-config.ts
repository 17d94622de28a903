import * as z from "zod";
import type { ConfigDocument } from "../config/document.ts";
import { duration, httpAddress, namedBlocks, secret, text } from "../config/fields.ts";

export const exportSettings = z.strictObject({
  type: z.literal("influxdb"),
  url: secret(httpAddress),
  database: text().optional(),
  bucket: text().optional(),
  org: text().optional(),
  token: secret(text(4096).refine((token) => /^[!-~]+$/.test(token), "must be ASCII, with no spaces")).optional(),
  timeout: duration("100ms", "2m").prefault("30s"),
});

export type ExportConfig = z.output<typeof exportSettings> & { name: string };

export function configureExports(given: unknown, document: ConfigDocument): ExportConfig[] {
  return Object.entries(document.parse(namedBlocks, given, ["exports"]) ?? {}).flatMap(([name, block]) => {
    const path = ["exports", name];
    document.checkName(path);
    const settings = document.parse(exportSettings, block, path);
    if (settings && (settings.database === undefined) === (settings.bucket === undefined))
      document.complain(path, "needs either database, for InfluxDB 1, or bucket, for 2 and 3");
    return settings ? { name, ...settings } : [];
  });
}
