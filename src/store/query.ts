export type Dialect = "sqlite" | "postgres";

/** What both databases hold alike. A flag is 0 or 1, and a structure is JSON text. */
export type Value = string | number | null;

interface Compiled {
  sql: string;
  parameters: readonly unknown[];
}

export interface Statement {
  sql: string;
  values: Value[];
}

class Placeholder {
  constructor(readonly name: string) {}
}

const placeholders = new Proxy({}, { get: (_, name) => new Placeholder(String(name)) });

/** A statement with named parameters, compiled once for each dialect. */
export class Query<Parameters, Row> {
  /** Only a type: what the statement returns. */
  declare readonly row: Row;
  readonly #compiled: Partial<Record<Dialect, Compiled>> = {};

  constructor(private readonly build: (dialect: Dialect, parameters: Parameters) => Compiled) {}

  bind(dialect: Dialect, given: Parameters): Statement {
    const { sql, parameters } = (this.#compiled[dialect] ??= this.build(dialect, placeholders as Parameters));
    const named = given as Record<string, unknown>;
    return { sql, values: parameters.map((each) => storable(each instanceof Placeholder ? named[each.name] : each)) };
  }
}

/** SQLite would cut text at a NUL, and its driver aborts the process on a type that it does not know. */
function storable(value: unknown): Value {
  if (value === null || (typeof value === "number" && Number.isFinite(value))) return value;
  if (typeof value === "string" && !value.includes("\0")) return value;
  throw new TypeError("A stored value must be null, a finite number or text without NUL. Store free text as JSON.");
}

/** The named fields of `p`, for `values` or `set`. */
export const fields = <Row, Name extends keyof Row>(p: Row, ...names: Name[]): Pick<Row, Name> =>
  Object.fromEntries(names.map((name) => [name, p[name]])) as Pick<Row, Name>;

/** For SQL of one dialect, with no parameters. */
export const rawQuery = <Row>(sql: string): Query<object, Row> => new Query(() => ({ sql, parameters: [] }));
