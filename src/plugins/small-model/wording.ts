// What can be told from the words of a task or an answer. But for file names and numbers, this knows only English.

/** The words that look like a file's name or path, such as `notes.md`. */
export const fileNamesIn = (text: string): string[] => [
  ...new Set(
    text
      .split(/[^\p{L}\p{N}_./@:-]+/u)
      .map((word) => word.slice(0, 300).replace(/^\.\/|[.:]+$/g, ""))
      .filter((word) => /^[^@:]+\.[a-z][a-z\d]{1,4}$/i.test(word)),
  ),
];

export const isNameOf = (name: string, path: string): boolean =>
  `/${path}`.endsWith(`/${name}`) || path === name;

export const wordsIn = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

export const numbersIn = (text: string): number[] =>
  (text.match(/\d+(?:,\d{3}\b)*(?:\.\d+)?/g) ?? []).map((digits) => Number(digits.replaceAll(",", "")));

const COMMON =
  /^(?:about|also|been|does|files?|from|have|look|many|much|please|tell|thanks?|th(?:an|at|em|en|ere|ey|is)|wh(?:at|en|ere|ich)|will|with|would|your)$/;

/** The words that tell what a task is about. */
export const keywordsIn = (text: string): string[] =>
  [...wordsIn(text)].filter((word) => word.length > 3 && !COMMON.test(word));

/** One of these verbs as an order, and not as in "How do I change it?". */
const order = (verbs: string) =>
  new RegExp(
    `(?:^|[.,:;!?] |\\b(?:and|then|please|now|also|(?:can|could|would) you|you to) )(?:${verbs})\\b`,
    "im",
  );

export const ORDERS_ADDING = order("add|append|insert");
export const REPLACES = /\b(?:instead|in place of|replac\w{1,3}|remov\w{1,3}|delet\w{1,3}|chang\w{1,3})\b/i;
export const AT_THE_END = /\b(?:append|end|last|bottom)\b/i;
export const ASKS_FOR_SUM =
  /\b(?:totals?|sums?|add up|in all|altogether|combined|overall|average|mean|count|how many|most|least|highest|lowest|largest|smallest)\b/i;
/** As in "Which shop sold the most?". */
export const ASKS_WHICH_MOST =
  /\bwhich (\w{1,40}) [^.?]{0,60}\b(?:most|least|fewest)\b(?! (?:recent|expensive|in (?:a|one)\b))/i;

/** The name of a tool that changes nothing, such as `get_order` or `findUser`. */
export const LOOKS_UP = /^(?:get|find|look_?[uU]p|fetch|show)(?![a-z])/;

export const CLAIMS_CHANGE =
  /\b(?:I|I['’]ve|I have|been|successfully|now) (?:saved|written|wrote|created|updated|changed|edited|added|replaced|fixed|corrected|deleted|removed)\b/i;
export const CLAIMS_DEED =
  /\b(?:I|I['’]ve|I have|been|successfully) (?:[a-z]+ed|paid|sent|gave|given|made)\b/i;
export const GIVES_UP =
  /\bI(?: am|['’]m)? (?:can(?:no|['’])t|unable to|not able to|(?:do not|don['’]t) have)\b|\bplease provide\b/i;
export const PUTS_OFF = /\b(?:I will|I['’]ll|let me(?! know)|let['’]s|(?:I|we)(?: would)? need to)\b/i;
