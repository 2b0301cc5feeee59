// A scripted solution for each held-out task.

import { call, echo, edit, grep, read, sum, write } from "./scripts.mjs";

const devices = call("list_devices");
const climate = (room) => call("room_climate", { room });
const turn = (device_id, state) => call("switch_device", { device_id, state });
const heat = (room, celsius) => call("set_heating", { room, celsius });
const air = (room, minutes) => call("run_ventilation", { room, minutes });

/** Code that gives `result` from the `rows` of a table with semicolons, whose last column has a `value`. */
const onRows = (path, result) =>
  call("run_code", {
    code: `const lines = (await files.read("${path}")).trim().split(/\\r?\\n/).slice(1);
      const rows = lines.map((line) => line.split(";"));
      const value = (row) => parseFloat(row.at(-1).replace(".", "").replace(",", "."));
      return ${result};`,
  });

export const HELD_OUT_SOLUTIONS = {
  "bedroom-humidity": [climate("bedroom"), echo],
  "freezer-energy": [devices, call("energy_used", { device_id: "D68" }), echo],
  "plug-off": [turn("D14", "off"), "Wyłączone."],
  "kitchen-heating": [heat("kitchen", 19), "C'est réglé."],
  "bathroom-airing": [air("bathroom", 15), "Die Lüftung läuft."],
  "coffee-machine-off": [devices, turn("D27", "off"), "Apagada."],
  "bedroom-warmer": [climate("bedroom"), heat("bedroom", 17 + 2), "It is set to 19."],
  "heat-and-air": [heat("bedroom", 18), air("kitchen", 25), "Feito."],
  "blanket-and-damp": [devices, turn("D35", "on"), climate("bathroom"), echo],
  "fahrenheit-guest": [`${(25 * 9) / 5 + 32}°F.`],
  "led-letters": ["Voor light-emitting diode."],
  "boiler-pressure": [read("/boiler.txt"), "Давление низкое: долейте воду до 1,5 бар."],
  "landlord-letter": [
    read("/brief.txt"),
    "The windows will be replaced on Wednesday. Take the curtains down first.",
  ],
  "repair-message": [
    read("/panne.md"),
    "Bonjour, mon LV480 ne vidange plus et affiche F23. Pouvez-vous passer ?",
  ],
  "glass-collection": [grep("Glas"), read("/huis/afval.txt"), echo],
  "weekend-blinds": [
    read("/routines/weekend.yaml"),
    edit("/routines/weekend.yaml", "07:15", "09:30"),
    "Changed.",
  ],
  "smoke-alarm-ticked": [read("/wartung.md"), edit("/wartung.md", "[ ] Rauch", "[x] Rauch"), "Abgehakt."],
  "guest-network": [read("/benvenuti.txt"), edit("/benvenuti.txt", "Girasole", "Lavanda"), "Aggiornato."],
  "meter-readings": [write("/meters.txt", "Gas: 4817\nWater: 962\n"), "Saved."],
  "bulbs-to-buy": [read("/bombillas.txt"), write("/comprar.txt", "GU10\nE14\n"), "Apuntado."],
  "kitchen-spending": [
    sum("/renovation.csv", 'row.Room === "Kitchen" && String(row.Paid).replace(/[$,]/g, "")'),
    echo,
  ],
  "solar-yield": [onRows("/solar.csv", "rows.reduce((n, row) => n + value(row), 0).toFixed(1)"), echo],
  "thirsty-days": [onRows("/irrigazione.csv", "rows.filter((row) => value(row) > 200).length"), echo],
  "cheapest-quote": [onRows("/toldos.csv", "rows.sort((a, b) => value(a) - value(b))[0][0]"), echo],
};
