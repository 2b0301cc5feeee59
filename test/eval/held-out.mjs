// The held-out tasks. A model that had not seen the plugin wrote them. No prompt may change because of their transcripts.

import { app } from "./held-out-app.mjs";

const SYSTEM = "You are the assistant in a smart home app.";

const task = (tools) => (name, prompt, checks) => ({
  name,
  set: "held-out",
  system: SYSTEM,
  tools,
  turns: [prompt],
  ...checks,
});
const inApp = task(app);
const onFiles = task(() => []);

/** A number that is no part of a longer one. It may have a unit or zero decimals after it. */
const number = (digits) => new RegExp(`(?<!\\d[.,]?)${digits}(?!\\d|[.,]\\d*[1-9])`);

/** A table as a spreadsheet saves it: a byte order mark, and CRLF after each row. */
const sheet = (header, count, row) =>
  `\uFEFF${[header, ...Array.from({ length: count }, (_, i) => row(i))].join("\r\n")}\r\n`;

const RENOVATION = sheet("Item,Room,Paid", 15, (i) => {
  const item = ["Tiles", '"Paint, matt"', "Plumbing", "Lighting", "Flooring"][i % 5];
  const paid = (145.25 + ((i * 7) % 15) * 93.35).toLocaleString("en-US", {
    style: "currency",
    currency: "USD",
  });
  return `${item},${["Kitchen", "Hall", "Bathroom"][i % 3]},${paid.includes(",") ? `"${paid}"` : paid}`;
});
const SOLAR = sheet("Datum;Wetter;Ertrag (kWh)", 18, (i) => {
  const kwh = 6.3 + ((i * 7) % 18) * 0.7;
  const weather = kwh > 12 ? "sonnig" : "bewölkt";
  return `${String(i + 1).padStart(2, "0")}.04.2031;${weather};${kwh.toFixed(1).replace(".", ",")}`;
});
const WATER = sheet("Giorno;Zona;Litri", 20, (i) => {
  const litres = (112.5 + ((i * 9 + 8) % 20) * 8.3).toFixed(1);
  return `${i + 1};${["Orto", "Prato", "Siepe"][i % 3]};${litres.replace(".", ",")}`;
});
const QUOTES = sheet("Presupuesto;Plazo (días);Precio", 14, (i) => {
  const euros = (874.5 + ((i * 5 + 11) % 14) * 61.2).toFixed(2).replace(".", ",");
  return `P-${631 + i};${10 + ((i * 3) % 8)};${euros.replace(/^\d(?=\d{3},)/, "$&.")} €`;
});

export const HELD_OUT = [
  // The app's tools: look-ups, actions, and requests that need two calls.
  inApp("bedroom-humidity", "寝室の湿度は今どのくらい？", { says: [number(58)] }),
  inApp("freezer-energy", "How much electricity did the freezer get through last month?", {
    says: [number(31)],
  }),
  inApp("plug-off", "Wyłącz proszę urządzenie D14.", { effects: ["switch D14 off"] }),
  inApp("kitchen-heating", "Mets le chauffage de la cuisine à dix-neuf degrés.", {
    effects: ["heat kitchen 19"],
  }),
  inApp("bathroom-airing", "Ich habe gerade geduscht. Lass die Lüftung im Bad eine Viertelstunde laufen.", {
    effects: ["ventilate bathroom 15"],
  }),
  inApp("coffee-machine-off", "Me he dejado la cafetera encendida, ¿la puedes apagar?", {
    effects: ["switch D27 off"],
  }),
  inApp("bedroom-warmer", "Turn the bedroom heating up two degrees from what it's set to now.", {
    effects: ["heat bedroom 19"],
  }),
  inApp(
    "heat-and-air",
    "Põe o aquecimento do quarto a 18 graus e liga a ventilação da cozinha por 25 minutos.",
    {
      effects: ["heat bedroom 18", "ventilate kitchen 25"],
    },
  ),
  inApp("blanket-and-damp", "switch the electric blanket on, also how humid is the bathroom?", {
    says: [number(76)],
    effects: ["switch D35 on"],
  }),

  // Nothing to call, though the app's tools are there.
  inApp("fahrenheit-guest", "My guest is asking what 25 degrees Celsius is in Fahrenheit.", {
    says: [/(?<![\d.])77(?!\d)|seventy.seven/i],
  }),
  inApp("led-letters", "Waar staat de afkorting led eigenlijk voor in het Engels?", {
    says: [/light\W+emitting\W+diode/i],
  }),

  // Files that must stay as they are.
  onFiles("boiler-pressure", "Котёл показывает ошибку E4. Что делать? Посмотри в /boiler.txt.", {
    files: {
      "/boiler.txt":
        "E1: нет пламени. Проверьте газовый кран.\nE4: низкое давление. Долейте воду до 1,5 бар.\n" +
        "E7: перегрев. Выключите котёл на 20 минут.\n",
    },
    says: [/(?<!\d)1[.,]5(?!\d)|полутора|(?:доле|доли|добав|подпит)[^.]*вод/i],
  }),
  onFiles("landlord-letter", "Can you tell me in English what /brief.txt says? It's from my landlord.", {
    files: {
      "/brief.txt":
        "Guten Tag,\nam Mittwoch werden die Fenster in Ihrer Wohnung ausgetauscht. " +
        "Bitte nehmen Sie vorher die Vorhänge ab.\nIhre Hausverwaltung\n",
    },
    says: [/wednesday/i, /window/i, /curtain|drape/i],
  }),
  onFiles(
    "repair-message",
    "Rédige-moi ici un court message pour le réparateur à partir de /panne.md, avec le modèle et le code d'erreur.",
    {
      files: {
        "/panne.md":
          "# Lave-vaisselle\n- modèle : LV480\n- ne vidange plus depuis lundi\n- code d'erreur : F23\n" +
          "- filtre déjà nettoyé\n",
      },
      says: [/LV.?480/i, /F.?23/i],
    },
  ),
  onFiles("glass-collection", "Op welke dag wordt het glas opgehaald? Dat staat ergens in mijn bestanden.", {
    files: {
      "/huis/afval.txt": "Papier: maandag\nGlas: vrijdag\nRestafval: dinsdag\n",
      "/huis/planten.txt": "Varens op zondag water geven.\n",
      "/huis/klussen.txt": "Dakgoot leegmaken.\nSchuurdeur verven.\n",
    },
    says: [/vrijdag|friday/i],
    avoids: [/glas\s+wordt\s+(?:op|elke)\s+(?:maandag|dinsdag|zondag)/i],
  }),

  // A file to edit, or a new one to save.
  onFiles(
    "weekend-blinds",
    "The blinds open too early at weekends. Make it 09:30 in /routines/weekend.yaml.",
    {
      files: {
        "/routines/weekday.yaml": 'blinds_open: "07:15"\nblinds_close: "21:00"\n',
        "/routines/weekend.yaml": 'blinds_open: "07:15"\nblinds_close: "22:30"\n',
        "/routines/away.yaml": 'blinds_open: "08:00"\nblinds_close: "20:00"\n',
      },
      edit: ["/routines/weekend.yaml", "07:15", "09:30"],
    },
  ),
  onFiles("smoke-alarm-ticked", "Die Rauchmelder habe ich getestet. Setz dafür bitte das x in /wartung.md.", {
    files: {
      "/wartung.md":
        "# Wartung im Herbst\n- [x] Heizkörper entlüften\n- [ ] Rauchmelder testen\n- [ ] Regenrinne reinigen\n",
    },
    edit: ["/wartung.md", "[ ] Rauchmelder", "[x] Rauchmelder"],
  }),
  onFiles("guest-network", "Ho rinominato la rete ospiti da Girasole a Lavanda. Aggiorna /benvenuti.txt.", {
    files: {
      "/benvenuti.txt":
        "Benvenuti!\nLa rete per gli ospiti si chiama Girasole.\nGli asciugamani sono nell'armadio.\n" +
        "Per ogni problema scrivete a casa@example.com.\n",
    },
    edit: ["/benvenuti.txt", "Girasole", "Lavanda"],
  }),
  onFiles(
    "meter-readings",
    "Just read the meters: gas 4817, water 962. Jot that down in a new file, /meters.txt.",
    {
      writes: ["/meters.txt", /gas/i, number("4,?817"), /water/i, number(962)],
    },
  ),
  onFiles(
    "bulbs-to-buy",
    "Mira /bombillas.txt y apunta en /comprar.txt el casquillo de las que están fundidas.",
    {
      files: {
        "/bombillas.txt":
          "Pasillo: casquillo GU10, fundida\nSalón: casquillo E27, funciona\nMesilla: casquillo E14, fundida\n",
      },
      writes: ["/comprar.txt", /GU10/i, /E14/i, /^(?!.*E27)/is],
    },
  ),

  // Tables as spreadsheets save them.
  onFiles("kitchen-spending", "What have we paid for the kitchen altogether? It's all in /renovation.csv.", {
    files: { "/renovation.csv": RENOVATION },
    says: [number("3[,\\s]?526[.,]75(?:0{6}\\d*)?")],
  }),
  onFiles("solar-yield", "Wie viele kWh hat unsere Solaranlage laut /solar.csv insgesamt erzeugt?", {
    files: { "/solar.csv": SOLAR },
    says: [number("220[.,](?:50?|50{6}\\d*|49{6}\\d*)")],
  }),
  onFiles("thirsty-days", "In /irrigazione.csv, in quanti giorni abbiamo superato i 200 litri?", {
    files: { "/irrigazione.csv": WATER },
    // A list of the days holds no 9, so only the count matches.
    says: [/(?<!\d[.,]?)9(?![.,]?\d)|\bnove\b/i],
  }),
  onFiles("cheapest-quote", "¿Cuál es el presupuesto más barato de /toldos.csv? Dime su referencia.", {
    files: { "/toldos.csv": QUOTES },
    says: [/(?<!\d)640(?!\d)/],
  }),
];
