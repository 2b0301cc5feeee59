import { type Failure, messageOf } from "../kernel/base/errors.ts";
import type { Label } from "./words.ts";

/** Why something that a person asked for was not done: in the words of a label, or else of the failure's code. */
export class Problem {
  readonly label?: Label;
  readonly values: Record<string, string>;
  readonly failure?: Partial<Failure>;

  constructor(label?: Label, values: Record<string, string> = {}, failure?: Partial<Failure>) {
    this.label = label;
    this.values = values;
    this.failure = failure;
  }

  static from(error: unknown): Problem {
    if (error instanceof Problem) return error;
    const { code, reason } = Object(error) as Failure;
    return new Problem(undefined, {}, { code, reason, message: messageOf(error) });
  }
}

/** With these codes, the message is about what the person gave. Any other is for a programmer. */
const ABOUT_THE_INPUT = ["blocked", "invalid_input", "invalid_decision"];

/** What an end user is told of a failure, below its headline. */
export const reasonOf = ({ code = "server_error", message, reason }: Partial<Failure>): string | undefined =>
  reason ?? (ABOUT_THE_INPUT.includes(code) ? message : undefined);
