import { post } from "../core/api.js";
import { confirmButton } from "./actions.js";

/** `choose(form)` resolves to the id of the persona to pin. */
export const pinButton = (choose) =>
  confirmButton({
    id: "pin",
    label: "Pin",
    symbol: "pin",
    confirm: "Click again to pin",
    action: async (form) => `Pinned ${(await post("personas/pin", { persona: await choose(form) })).name}.`,
  });

export const clearPinButton = () =>
  confirmButton({
    id: "clear-pin",
    label: "Clear pin",
    symbol: "pin",
    confirm: "Click again to clear",
    action: () => post("personas/pin", { persona: null }).then(() => "Cleared the pin."),
  });
