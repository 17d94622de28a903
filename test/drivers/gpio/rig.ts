import { guestInstallation } from "../../guest/installation.ts";
import { PL061 } from "../../support/guest.ts";

/** For the drivers' contract, on the guest's real kernel. */
export async function gpioRig(guest) {
  await guest.setInput(6, 0);
  const points = { door: { line: 6 }, pump: { line: 7, mode: "output", write: { safe: "off" } }, broken: { line: 99 } };
  return {
    install: (config) => guestInstallation(guest, config),
    // It has no timeout, and a new poll opens it anew as well.
    device: (poll) => ({ driver: "gpio", chip: PL061.label, poll, points }),
    setDoor: (isOpen) => guest.setInput(6, Number(isOpen)),
    pump: () => guest.outputHistory(7).at(-1) === 1,
  };
}
