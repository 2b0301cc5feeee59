// Rewrites a script so that the sandbox can see what QuickJS does not report: each promise that the script makes, and
// the size of what it copies without calling a function. No line moves, and no promise settles at another moment.

import type { AnyNode, Program } from "acorn";

/** The script's two parameters, which the prelude passes. Each returns its argument. */
const [WATCH, WEIGH] = ["__watch", "__weigh"];
export const HELPERS = `${WATCH}, ${WEIGH}`;

/** In the order in which they are written. */
export const childrenOf = (node: AnyNode): AnyNode[] =>
  Object.values(node)
    .flat()
    .filter((value): value is AnyNode => typeof value?.type === "string")
    .sort((a, b) => a.start - b.start || b.end - a.end);

const isAsync = (node?: AnyNode | null): boolean =>
  !!node && "async" in node && node.async && !node.generator;

/** `returned` is the statement whose value is the script's result. */
export function instrument(code: string, program: Program, returned?: AnyNode): string {
  function write(node: AnyNode): string {
    // An async function becomes a plain one that starts its old body, and shows the promise before it returns it.
    const dropsAsync =
      isAsync(node) ||
      ((node.type === "MethodDefinition" || (node.type === "Property" && node.method)) &&
        isAsync(node.value));
    let text = "";
    let at = node === program ? 0 : node.start;
    for (const child of childrenOf(node)) {
      // In `{ a }`, one name is both key and value.
      if (child.start < at) continue;
      const before = code.slice(at, child.start);
      text += (dropsAsync && !text ? before.replace("async", " ") : before) + wrap(write(child), child, node);
      at = child.end;
    }
    return text + code.slice(at, node === program ? undefined : node.end);
  }

  function wrap(text: string, node: AnyNode, parent: AnyNode): string {
    if (node === returned) return `;return ${text}`;
    if (isAsync(parent) && "body" in parent && parent.body === node) {
      const isBlock = node.type === "BlockStatement";
      return `${isBlock ? "{return " : ""}${WATCH}((async () => ${isBlock ? text : `(${text})`})())${isBlock ? "}" : ""}`;
    }
    if (parent.type === "SpreadElement") return `${WEIGH}((${text}))`;
    const made = node.type === "NewExpression" && node.callee.type === "Identifier" ? node.callee.name : "";
    if (made === "Promise") return `${WATCH}(${text})`;
    return /.Array$|^(ArrayBuffer|Map|Set)$/.test(made) ? `${WEIGH}(${text})` : text;
  }

  return write(program);
}
