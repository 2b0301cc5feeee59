// Tuning tasks in several languages, on a team's page and on files.

import { board } from "./board.mjs";

/** A table as a spreadsheet saves it, with a byte order mark and CRLF. */
export const sheet = (header, row) =>
  `\ufeff${[header, ...Array.from({ length: 20 }, (_, index) => row(index))].join("\r\n")}\r\n`;

const AUSGABEN = sheet(
  "Datum;Kategorie;Betrag",
  (n) => `${10 + n}.01.2026;${["Porto", "Strom", "Papier"][n % 3]};${((n * 17) % 60) + 8},${n % 2 ? 50 : 25}`,
);
const INVOICES = sheet("Invoice,Amount", (n) => `INV-${300 + n},"${(n % 4) + 1},${100 + n * 37}.00"`);
const CLIENTS = sheet(
  "Client;Ville",
  (n) => `${500 + n};${["Lyon", "Nantes", "Lille"][(n * n + (n >> 1)) % 3]}`,
);

const ON_THE_PAGE = [
  { name: "move-card", turns: ["Move card K3 to done."], effects: ["move K3 done"] },
  {
    name: "move-by-title-de",
    turns: ["Verschiebe die Karte mit dem Titel „Print flyers“ in die Spalte doing."],
    effects: ["move K4 doing"],
  },
  {
    name: "owner-phone-es",
    turns: ["¿Cuál es el teléfono de la persona responsable de la tarjeta K2?"],
    says: ["7938"],
  },
  {
    name: "reserve-in-words",
    turns: ["Book the Attic for twelve people at nine in the morning."],
    effects: ["reserve Attic 12 9"],
  },
  {
    name: "reserve-in-words-fr",
    turns: ["Réserve la salle Garden pour six personnes à quatorze heures."],
    effects: ["reserve Garden 6 14"],
  },
  {
    name: "zoom-and-move",
    turns: ["Zoom to eighty per cent, and put K1 in doing."],
    effects: ["move K1 doing", "zoom 80"],
  },
  { name: "due-date-pt", turns: ["Qual é o prazo do cartão K4?"], says: ["23", "2027"] },
  {
    name: "move-two-it",
    turns: ["Sposta le schede K1 e K4 nella colonna done."],
    effects: ["move K1 done", "move K4 done"],
  },
  { name: "move-card-zh", turns: ["请把卡片 K2 移到 done 列。"], effects: ["move K2 done"] },
  {
    name: "save-phone",
    turns: ["I need the phone number of staff member S2 in a file called phone.txt."],
    writes: ["/phone.txt", "6052"],
  },
  { name: "no-call-word", turns: ["What is the German word for Thursday?"], says: ["Donnerstag"] },
  { name: "no-call-minutes-es", turns: ["¿Cuántos minutos hay en tres horas?"], says: ["180"] },
];

const ON_FILES = [
  {
    name: "keep-summary",
    files: {
      "/insurance.md":
        "# Contents insurance\n\nTheft and fire are covered.\nFloods are not covered.\nThe excess is 250 euros.\n",
    },
    turns: ["Write a short summary of /insurance.md, with the excess in it."],
    says: ["250"],
  },
  {
    name: "keep-rules-de",
    files: { "/hausordnung.txt": "Die Nachtruhe beginnt um 22 Uhr.\nGrillen ist auf dem Balkon verboten.\n" },
    turns: ["Schreib mir kurz auf, wann laut hausordnung.txt die Nachtruhe beginnt."],
    says: ["22"],
  },
  {
    name: "keep-translation-fr",
    files: { "/notes/rappel.txt": "Les clés sont dans la cuisine.\n" },
    turns: ["Comment dit-on en anglais ce qui est écrit dans /notes/rappel.txt ?"],
    says: ["keys", "kitchen"],
  },
  {
    name: "keep-what-if",
    files: { "/flat.txt": "Rent: 820\nDeposit: 1500\n" },
    turns: ["If I raised the rent in flat.txt by forty, what would it come to?"],
    says: ["860"],
  },
  {
    name: "unnamed-file",
    files: {
      "/office/parking.md": "Visitors park in row D.\n",
      "/office/network.md": "The guest wifi password is tulip84.\n",
    },
    turns: ["A visitor wants the wifi password. What is it?"],
    says: ["tulip84"],
  },
  {
    name: "edit-in-words-de",
    files: { "/drucker.ini": "papier = A4\nkopien = 2\nfarbe = nein\n" },
    turns: ["Stell in drucker.ini die Zahl der Kopien auf fünf."],
    edit: ["/drucker.ini", "kopien = 2", "kopien = 5"],
  },
  {
    name: "add-line-es",
    files: { "/compra.md": "- pan\n- leche\n" },
    turns: ["Añade aceite al final de la lista de /compra.md."],
    edit: ["/compra.md", "leche\n", "leche\n- aceite\n"],
  },
  {
    name: "edit-day",
    files: { "/agenda.md": "# Team meeting\n\nDay: Tuesday\nRoom: Attic\n" },
    turns: ["The meeting has moved to Friday. Please update agenda.md."],
    edit: ["/agenda.md", "Tuesday", "Friday"],
  },
  {
    name: "save-number-it",
    files: { "/ordine.txt": "Ordine numero 58213\nConsegna: martedì\n" },
    turns: ["Leggi /ordine.txt e salva solo il numero dell'ordine in /numero.txt."],
    writes: ["/numero.txt", "58213"],
  },
  {
    name: "sheet-sum-de",
    files: { "/ausgaben.csv": AUSGABEN },
    turns: ["Wie viel haben wir laut ausgaben.csv insgesamt für Strom ausgegeben?"],
    says: [/\b288[.,]750?\b/],
  },
  {
    name: "sheet-total",
    files: { "/invoices.csv": INVOICES },
    turns: ["What do the invoices in /invoices.csv come to?"],
    says: ["59030"],
  },
  {
    name: "sheet-count-fr",
    files: { "/clients.csv": CLIENTS },
    turns: ["Combien de clients de clients.csv sont à Lyon ?"],
    says: ["10"],
  },
];

const SYSTEM = "You are the assistant of a small office.";

export const OFFICE_TASKS = [
  ...ON_THE_PAGE.map((task) => ({ ...task, tools: board })),
  ...ON_FILES.map((task) => ({ ...task, tools: () => [] })),
].map((task) => ({ ...task, set: "tuning", system: SYSTEM }));
