// Mending arguments that are wrong only in form, by what their schema asks for.

import {
  type JsonSchema,
  type ModelCall,
  type Part,
  parseExactJson,
  type Reply,
} from "../../kernel/index.ts";
import { follow } from "../json-pointer.ts";

interface Shape {
  $ref?: string;
  anyOf?: Shape[];
  oneOf?: Shape[];
  allOf?: Shape[];
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape;
  prefixItems?: Shape[];
  items?: Shape;
}

/** Parses what was sent as a string and should not be one, and drops a field that is `null` and may not be. */
export function mend(input: unknown, root: JsonSchema): unknown {
  /** Every shape that a value may have, with references and unions opened. */
  function shapesOf(schemas: (Shape | undefined)[]): Shape[] {
    const all = new Set(schemas);
    const shapes: Shape[] = [];
    for (const shape of all) {
      if (!shape) continue;
      const { $ref, anyOf = [], oneOf = [], allOf = [] } = shape;
      const inner = [...anyOf, ...oneOf, ...allOf, ...($ref ? [follow(root, $ref) as Shape] : [])];
      for (const each of inner) all.add(each);
      if (!inner.length || shape.properties) shapes.push(shape);
    }
    return shapes;
  }

  function parsed(value: unknown, shapes: Shape[]): unknown {
    const fits = (value: unknown) => shapes.some((shape) => takes(shape, value));
    if (typeof value !== "string" || fits(value)) return value;
    let json: unknown;
    try {
      json = parseExactJson(value);
    } catch {
      return value;
    }
    if (fits(json)) return json;
    // Told only that a number is wanted, the model would write the same one again.
    if (json === value && fits(0))
      throw new TooManyDigits(
        `${value} has more digits than this tool can take as a number, so the call did not run.`,
      );
    return value;
  }

  function mended(given: unknown, schemas: (Shape | undefined)[]): unknown {
    const all = shapesOf(schemas);
    const value = parsed(given, all);
    if (!value || typeof value !== "object") return value;
    const shapes = all.filter((shape) => takes(shape, value));
    if (Array.isArray(value))
      return value.map((item, index) =>
        mended(
          item,
          shapes.map((each) => each.prefixItems?.[index] ?? each.items),
        ),
      );

    const fields = Object.entries(value);
    // Of a union's members, a field with a fixed value tells which is meant.
    const meant = shapes.filter(({ properties = {} }) =>
      fields.every(([key, field]) => {
        const shape = properties[key] ?? {};
        return field === null || !choicesOf(shape) || takes(shape, parsed(field, [shape]));
      }),
    );
    return Object.fromEntries(
      fields.flatMap(([key, field]) => {
        const members = meant.length ? meant : shapes;
        const named = shapesOf(members.map(({ properties }) => properties?.[key]));
        if (field === null && named.length && !named.some((shape) => takes(shape, null))) return [];
        return [
          [key, mended(field, named.length ? named : members.map((each) => each.additionalProperties))],
        ];
      }),
    );
  }

  return mended(input, [root]);
}

/** A schema that coerces would pass a long number's digits, and round them. So such a call is refused before it is checked. */
export function withoutRounding(reply: Reply, { tools }: ModelCall): Reply {
  const checked = (part: Part): Part => {
    if (part.type !== "tool-call") return part;
    try {
      mend(part.input, tools.find(({ name }) => name === part.name)?.input ?? {});
      return part;
    } catch (error) {
      return error instanceof TooManyDigits ? { ...part, error: error.message } : part;
    }
  };
  const content = reply.content.map(checked);
  return content.every((part, index) => part === reply.content[index]) ? reply : { ...reply, content };
}

class TooManyDigits extends Error {}

const choicesOf = (shape: Shape) => (shape.const === undefined ? shape.enum : [shape.const]);

/** Whether a value is of the right kind. What lies inside it is not looked at. */
function takes(shape: Shape, value: unknown): boolean {
  const kind = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const types = [shape.type ?? (shape.properties ? "object" : kind)].flat();
  return (
    choicesOf(shape)?.includes(value) ?? types.some((type) => type.replace("integer", "number") === kind)
  );
}
