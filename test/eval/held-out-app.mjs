// The tools of a smart home app's "My home" page.

import * as z from "zod";
import { find } from "./desk.mjs";

const DEVICES = {
  D14: { name: "Floor lamp", room: "lounge", on: true },
  D27: { name: "Coffee machine", room: "kitchen", on: true },
  D35: { name: "Electric blanket", room: "bedroom", on: false },
  D52: { name: "Towel warmer", room: "bathroom", on: false },
  D68: { name: "Freezer", room: "kitchen", on: true },
};
const KWH = { D14: 4, D27: 9, D35: 6, D52: 47, D68: 31 };
const ROOMS = {
  lounge: { celsius: 20, heating_set_to: 21, humidity_percent: 44 },
  kitchen: { celsius: 22, heating_set_to: 18, humidity_percent: 53 },
  bedroom: { celsius: 15, heating_set_to: 17, humidity_percent: 58 },
  bathroom: { celsius: 23, heating_set_to: 22, humidity_percent: 76 },
};

const room = z.enum(Object.keys(ROOMS));

/** Three tools that look things up, and three that act. Each action is pushed to `effects`. */
export const app = (effects) => [
  {
    name: "list_devices",
    description: "List the home's devices, with their id, name, room and whether they are on.",
    input: z.object({}),
    run: () => Object.entries(DEVICES).map(([device_id, device]) => ({ device_id, ...device })),
  },
  {
    name: "room_climate",
    description: "Show a room's temperature, heating setting and humidity.",
    input: z.object({ room }),
    run: (input) => find(ROOMS, "room", input.room),
  },
  {
    name: "energy_used",
    description: "Show how much electricity a device used last month.",
    input: z.object({ device_id: z.string() }),
    run: ({ device_id }) => ({ name: find(DEVICES, "device", device_id).name, kwh: KWH[device_id] }),
  },
  {
    name: "switch_device",
    description: "Switch a device on or off.",
    input: z.object({ device_id: z.string(), state: z.enum(["on", "off"]) }),
    run({ device_id, state }) {
      const { name } = find(DEVICES, "device", device_id);
      effects.push(`switch ${device_id} ${state}`);
      return `${name} is now ${state}.`;
    },
  },
  {
    name: "set_heating",
    description: "Set a room's heating to a temperature in degrees Celsius.",
    input: z.object({ room, celsius: z.number() }),
    run(input) {
      effects.push(`heat ${input.room} ${input.celsius}`);
      return "Heating set.";
    },
  },
  {
    name: "run_ventilation",
    description: "Run a room's ventilation for a number of minutes.",
    input: z.object({ room, minutes: z.number() }),
    run(input) {
      effects.push(`ventilate ${input.room} ${input.minutes}`);
      return "Ventilation started.";
    },
  },
];
