// Rows by id. A change costs the same however many there are, and the lists stay the same arrays until one comes.

/** Stands for every empty list, so that one equals another. */
export const NONE: readonly never[] = [];

export class Table<Row extends { id: string; job?: string }> {
  readonly #rows = new Map<string | undefined, Row>();
  #lists: { all?: readonly Row[]; ofJobs?: readonly Row[] } = {};

  get all(): readonly Row[] {
    this.#lists.all ??= this.#where(() => true);
    return this.#lists.all;
  }

  get ofJobs(): readonly Row[] {
    this.#lists.ofJobs ??= this.#where(({ job }) => job);
    return this.#lists.ofJobs;
  }

  put(rows: readonly Row[]): void {
    for (const row of rows) {
      this.#rows.set(row.id, row);
      this.#lists = {};
    }
  }

  patch(id: string | undefined, change: Partial<Row>): void {
    const row = this.#rows.get(id);
    if (row) this.put([{ ...row, ...change }]);
  }

  remove(id: string | undefined): void {
    if (this.#rows.delete(id)) this.#lists = {};
  }

  /** Removes and gives the rows of a job, or else those that belong to none. */
  take(job?: string): readonly Row[] {
    const rows = this.#where((row) => row.job === job);
    for (const { id } of rows) this.remove(id);
    return rows;
  }

  #where(test: (row: Row) => unknown): readonly Row[] {
    const rows = [...this.#rows.values()].filter(test);
    return rows.length ? rows : NONE;
  }
}
