// Turns a model's code into an async function that returns its last expression. Every line keeps its number.

import { type AnyNode, type Options, type Program, parse } from "acorn";
import { childrenOf, HELPERS, instrument } from "./instrument.ts";

const AS_FUNCTION_BODY: Options = {
  ecmaVersion: "latest",
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  locations: true,
};

/** What only TypeScript has, on a line that JavaScript could not parse. */
const TYPES =
  /[\w)\]}?]: ?[\w{[(]|\w<[\w{[]|\s(as|satisfies)\s|[\w)\]]![.;,)[]|\b(interface|type|enum|private|public|readonly) \w/;

interface Refusal {
  message: string;
  line?: number;
}

export interface Parsed {
  source: string;
  /** A function that the script declares, and never uses. */
  unused?: string;
}

export function toFunction(given: string): Parsed | Refusal {
  // Small models often put code in a Markdown fence, which would parse as template literals.
  const code = /^\s*```/.test(given)
    ? given
        .replace(/```\w*/, "")
        .trimEnd()
        .replace(/```$/, "")
    : given;
  let program: Program;
  try {
    program = parse(code, AS_FUNCTION_BODY);
  } catch (error) {
    return syntaxError(error as SyntaxError, code);
  }
  const nodes = descendantsOf(program);
  const rounded = nodes.find(isRounded);
  if (rounded) {
    const digits = code.slice(rounded.start, rounded.end);
    const message = `${digits} has too many digits for a number, and would be rounded. Write it as text in quotes, or as the BigInt ${digits}n.`;
    return { message, line: rounded.loc?.start.line };
  }

  const uses = (name: string) =>
    nodes.filter((node) => node.type === "Identifier" && node.name === name).length;
  const unused = program.body.flatMap(functionsIn).filter(({ name }) => uses(name) === 1);
  const [main] = unused;
  // A script that is nothing but its definitions was meant to be called.
  const isAllDefinitions =
    main && unused.length === 1 && !main.hasParameters && program.body.every(isDefinition);
  const last = program.body.findLast(
    ({ type }) => type !== "EmptyStatement" && type !== "FunctionDeclaration",
  );
  const body = instrument(code, program, last?.type === "ExpressionStatement" ? last : undefined);
  return {
    source: `(async (${HELPERS}) => {${body}\n${isAllDefinitions ? `;return ${main.name}()` : ""}})`,
    unused: isAllDefinitions ? undefined : main?.name,
  };
}

function syntaxError({ message, loc }: SyntaxError & { loc?: { line: number } }, code: string): Refusal {
  const reason = message.startsWith("'import' and 'export'")
    ? "There are no modules here, so leave out import and export"
    : message.replace(/ \(\d+:\d+\)$/, "");
  const hasTypes = TYPES.test(code.split("\n")[(loc?.line ?? 0) - 1] ?? "");
  const hint = hasTypes ? ". Write plain JavaScript: TypeScript's types do not run here." : "";
  return { message: `SyntaxError: ${reason}${hint}`, line: loc?.line };
}

function descendantsOf(program: Program): AnyNode[] {
  const nodes: AnyNode[] = [program];
  for (const node of nodes) for (const child of childrenOf(node)) nodes.push(child);
  return nodes;
}

/** A long id that is written as a number would reach a tool as another id. */
const isRounded = (node: AnyNode): boolean =>
  node.type === "Literal" &&
  /^\d{15,}[1-9]0*$/.test(node.raw ?? "") &&
  !Number.isSafeInteger(node.value) &&
  String(node.value) !== node.raw;

/** The functions that a statement gives a name. */
function functionsIn(statement: AnyNode): { name: string; hasParameters: boolean }[] {
  const named =
    statement.type === "VariableDeclaration"
      ? statement.declarations.map(({ id, init }) => ({ id, value: init }))
      : [{ id: statement.type === "FunctionDeclaration" ? statement.id : undefined, value: statement }];
  return named.flatMap(({ id, value }) =>
    id?.type === "Identifier" && value && "params" in value
      ? { name: id.name, hasParameters: value.params.length > 0 }
      : [],
  );
}

const isDefinition = (node: AnyNode): boolean =>
  "params" in node ||
  (!/^(CallExpression|AwaitExpression|ExpressionStatement|ReturnStatement)$/.test(node.type) &&
    childrenOf(node).every(isDefinition));
