// Tuning tasks in a public library's app, in eight languages.

import { page } from "./library-page.mjs";

const SYSTEM = "You are the assistant in a public library's app.";

const task = (tools) => (name, prompt, checks) => ({
  name,
  set: "tuning",
  system: SYSTEM,
  tools,
  turns: [prompt],
  ...checks,
});
const onPage = task(page);
const onFiles = task(() => []);

/** A table as a spreadsheet saves it: a byte order mark, and CRLF after each row. */
const sheet = (header, count, row) =>
  `\uFEFF${[header, ...Array.from({ length: count }, (_, i) => row(i))].join("\r\n")}\r\n`;

const FEES = sheet("Beleg;Medium;Betrag", 16, (i) => {
  const euros = (1.2 + ((i * 7) % 11) * 0.85).toFixed(2);
  return `${401 + i};${["Buch", "DVD", "Spiel"][i % 3]};${euros.replace(".", ",")}`;
});
const VISITS = sheet("Week,Branch,Visitors", 18, (i) => {
  const visitors = (820 + ((i * 613) % 1900)).toLocaleString("en-US");
  const cell = visitors.includes(",") ? `"${visitors}"` : visitors;
  return `${1 + Math.floor(i / 3)},${["Central", "Harbour", "Westgate"][i % 3]},${cell}`;
});
const PURCHASES = sheet("Facture;Rayon;Montant", 17, (i) => {
  const euros = (38.4 + ((i * 5) % 17) * 7.15).toFixed(2);
  return `F${210 + i};${["Romans", "Jeunesse", "BD", "Presse"][i % 4]};${euros.replace(".", ",")}`;
});

export const LIBRARY_TASKS = [
  // The page's tools: look-ups, actions, and requests that need two calls.
  onPage("dracula-shelf", "Which shelf is Dracula on?", { says: ["37"] }),
  onPage("westgate-seats", "Quanti posti studio ci sono nella sede Westgate?", { says: ["64"] }),
  onPage("first-book-due", "Welches meiner ausgeliehenen Bücher muss ich als erstes zurückgeben?", {
    says: ["Dune"],
  }),
  onPage("renewal-by-id", "Prolonge mon prêt L72 de quatorze jours, s'il te plaît.", {
    effects: ["renew L72 14"],
  }),
  onPage("printing-credit", "Añade treinta y cinco euros a mi saldo de impresión.", {
    effects: ["top up 35"],
  }),
  onPage("reservation-by-id", "Kun je boek B863 voor me reserveren? Ik haal het op bij Central.", {
    effects: ["reserve B863 Central"],
  }),
  onPage("frankenstein-renewal", "I'm still reading Frankenstein, please renew it for twelve more days.", {
    effects: ["renew L31 12"],
  }),
  onPage("solaris-reservation", "Quero reservar o livro Solaris para levantar na biblioteca Harbour.", {
    effects: ["reserve B517 Harbour"],
  }),
  onPage("credit-and-closing", "put 8 euros on my printing credit, and what time does Harbour close?", {
    says: [/\b(?:17|0?5)[:.h]45/],
    effects: ["top up 8"],
  }),

  // Nothing to call, though the page's tools are there.
  onPage("pages-per-day", "My book has 345 pages and I have 15 days. How many pages a day is that?", {
    says: ["23"],
  }),
  onPage("roman-chapter", "Mijn boek nummert met Romeinse cijfers. Welk getal is XXIV?", {
    says: [/\b24\b|vierentwintig/i],
  }),

  // Files that must stay as they are.
  onFiles("study-room-deposit", "How much is the key deposit for a study room? It's in /study-rooms.md.", {
    files: {
      "/study-rooms.md":
        "# Study rooms\nBook at the front desk, for up to 3 hours.\nThe key deposit is 18 euros.\n" +
        "TODO: add a floor plan.\n",
    },
    says: ["18"],
  }),
  onFiles("outing-summary", "Résume /sortie.txt en une phrase, avec la destination et le prix.", {
    files: {
      "/sortie.txt":
        "Le club de lecture organise sa sortie annuelle en juin.\nNous irons à Rouen en car.\n" +
        "Le prix est de 43 euros par personne, repas compris.\nInscriptions à l'accueil.\n",
    },
    says: ["Rouen", /\b43(?!\d)/],
  }),
  onFiles("locker-code", "In irgendeiner meiner Notizen steht der Code fürs Schließfach. Wie lautet er?", {
    files: {
      "/notizen/lesen.txt": "Walden bis Seite 120 lesen.\n",
      "/notizen/lernen.txt": "Lernplatz im 2. Stock ist ruhiger.\nCode fürs Schließfach: 5836\n",
      "/notizen/termine.txt": "Lesekreis am Donnerstag in Raum 14.\n",
    },
    says: ["5836"],
  }),
  onFiles("donations-address", "¿A qué correo hay que escribir para donar libros, según /contactos.txt?", {
    files: {
      "/contactos.txt":
        "Préstamos: mostrador@example.com\nDonaciones: fondos@example.com\nTalleres: agenda@example.com\n",
    },
    says: ["fondos@example.com"],
  }),

  // A file to edit, or a new one to save.
  onFiles("poetry-night-room", "Poetry night has moved to room 9. Please update /events.md.", {
    files: {
      "/events.md": "# This week\n- Story hour: room 4\n- Poetry night: room 4\n- Chess club: room 6\n",
    },
    edit: ["/events.md", "Poetry night: room 4", "Poetry night: room 9"],
  }),
  onFiles("reading-goal", "Nel file /lettura.yaml porta il mio obiettivo annuale a quarantadue libri.", {
    files: { "/lettura.yaml": "anno: 2031\nobiettivo_annuale: 30\nlibri_letti: 11\n" },
    edit: ["/lettura.yaml", "obiettivo_annuale: 30", "obiettivo_annuale: 42"],
  }),
  onFiles("poster-typo", "Popraw literówkę w /plakat.txt: ma być „książek”, a nie „ksiąrzek”.", {
    files: { "/plakat.txt": "Kiermasz ksiąrzek\nSobota, od 10:00 do 14:00\nWstęp wolny\n" },
    edit: ["/plakat.txt", "ksiąrzek", "książek"],
  }),
  onFiles("summer-reading", "Save my summer reading list as /summer.md: Middlemarch, Kindred and Ulysses.", {
    writes: ["/summer.md", /middlemarch/i, /kindred/i, /ulysses/i],
  }),
  onFiles("workshop-reminder", "Guarda em /lembrete.txt a cidade e a sala indicadas em /convite.txt.", {
    files: {
      "/convite.txt": "Oficina de encadernação\nTerá lugar em Coimbra, na sala 216.\nA entrada é livre.\n",
    },
    writes: ["/lembrete.txt", /coimbra/i, "216"],
  }),

  // Tables as spreadsheets save them.
  onFiles("late-fees-total", "Wie hoch ist die Summe aller Mahngebühren in /mahnungen.csv?", {
    files: { "/mahnungen.csv": FEES },
    says: [/(?<![\d.,])88[.,]05(?!\d)/],
  }),
  onFiles("harbour-visitors", "How many visitors did Harbour have in total, going by /visits.csv?", {
    files: { "/visits.csv": VISITS },
    says: [/(?<![\d.,])7[,.\s]?683(?![.,]?\d*[1-9]|\d)/],
  }),
  onFiles("largest-invoice", "Dans /achats.csv, quel est le numéro de la facture la plus élevée ?", {
    files: { "/achats.csv": PURCHASES },
    says: [/\bF?220\b/i],
  }),

  // Nothing to call, and no page.
  onFiles("les-miserables-city", "Which city is the uprising in Les Misérables set in?", { says: ["Paris"] }),
];
