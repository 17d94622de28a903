import sdm120 from "../../config/templates/eastron-sdm120.yaml" with { type: "text" };
import sdm630 from "../../config/templates/eastron-sdm630.yaml" with { type: "text" };
import esp32 from "../../config/templates/hermes-esp32.yaml" with { type: "text" };
import esp32Rtu from "../../config/templates/hermes-esp32-rtu.yaml" with { type: "text" };
import ups from "../../config/templates/ups.yaml" with { type: "text" };
import relay8 from "../../config/templates/waveshare-relay-8.yaml" with { type: "text" };
import xyMd02 from "../../config/templates/xy-md02.yaml" with { type: "text" };

/** The files of `config/templates/`, which these imports embed in the binary. */
export const BUNDLED_TEMPLATES: ReadonlyMap<string, string> = new Map([
  ["eastron-sdm120", sdm120],
  ["eastron-sdm630", sdm630],
  ["hermes-esp32", esp32],
  ["hermes-esp32-rtu", esp32Rtu],
  ["ups", ups],
  ["waveshare-relay-8", relay8],
  ["xy-md02", xyMd02],
]);
