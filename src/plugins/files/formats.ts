// What a file is, by its first bytes. Its name and its stated type may be wrong.

const STARTS = {
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "application/pdf": /^%PDF-\d/,
  // biome-ignore lint/suspicious/noControlCharactersInRegex: that is how .docx and .xlsx start.
  zip: /^PK\x03\x04/,
  /** The container of .doc and .xls. */
  compound: /^\xd0\xcf.\xe0/s,
};

export type Format = keyof typeof STARTS;

export function formatOf(bytes: Uint8Array): Format | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return (Object.keys(STARTS) as Format[]).find((format) => STARTS[format].test(start));
}

export const isImage = (format?: Format): boolean => Boolean(format?.startsWith("image/"));
