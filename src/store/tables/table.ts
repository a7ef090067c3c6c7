import { sql } from "kysely";
import { queriesOver } from "../query-builder.js";
import type { Dialect, Query, Value } from "../query.js";

/** Both databases read these types alike. */
type Column =
  `${"text" | "varchar(450)" | "bigint" | "integer"}${"" | " not null" | " not null unique" | " primary key"}`;
type Columns = Record<string, Column>;
type Nullable<C extends Column> = C extends `${string} ${string}` ? never : null;
type Row<C extends Columns> = {
  [Name in keyof C]: (C[Name] extends `${"text" | "varchar"}${string}` ? string : number) | Nullable<C[Name]>;
};

export type RowOf<T> = T extends Table<string, infer C> ? Row<C> : never;

interface TableOptions<Name> {
  /** For a key of several columns. */
  primaryKey?: Name[];
  /** For small rows that are found by their primary key: SQLite then keeps one tree for them, not two. */
  clustered?: boolean;
  constraint?: string;
  /** Whole `create index` statements. */
  indexes?: string[];
}

const query = queriesOver<Record<string, Record<string, Value>>>();

const pick = (p: Record<string, Value>, columns: string[]) =>
  Object.fromEntries(columns.map((column) => [column, p[column] as Value]));

/** One declaration gives a table's SQL, the type of its rows and its simple queries. */
export class Table<Name extends string, C extends Columns> {
  constructor(
    readonly name: Name,
    readonly columns: C,
    private readonly options: TableOptions<keyof C & string> = {},
  ) {}

  /** The columns of the primary key. */
  get key(): string[] {
    return this.options.primaryKey ?? Object.keys(this.columns).filter((name) => this.columns[name]?.endsWith("key"));
  }

  createStatements(dialect: Dialect): string[] {
    const { primaryKey, clustered, constraint, indexes = [] } = this.options;
    const sqlite = dialect === "sqlite";
    const parts = Object.entries(this.columns).map(([name, column]) => {
      // Only "integer" makes a key SQLite's row id, which has 64 bits.
      return `"${name}" ${sqlite && column === "bigint primary key" ? "integer primary key" : column}`;
    });
    if (primaryKey) parts.push(`constraint ${this.name}_key primary key (${primaryKey.join(", ")})`);
    if (constraint) parts.push(constraint);
    return [
      `create table ${this.name} (${parts.join(", ")})${sqlite && clustered ? " without rowid" : ""}`,
      ...indexes,
    ];
  }

  /** The rows whose named columns equal the parameters; with none named, every row. */
  selectBy<Key extends keyof C & string = never>(...columns: Key[]): Query<Pick<Row<C>, Key>, Row<C>> {
    return query((db, p: Record<string, Value>) => {
      const all = db.selectFrom<string>(this.name).selectAll();
      return (columns.length > 0 ? all.where((eb) => eb.and(pick(p, columns))) : all).$castTo<Row<C>>();
    });
  }

  deleteBy<Key extends keyof C & string>(...columns: [Key, ...Key[]]): Query<Pick<Row<C>, Key>, unknown> {
    return query((db, p: Record<string, Value>) =>
      db.deleteFrom<string>(this.name).where((eb) => eb.and(pick(p, columns))),
    );
  }

  insert(): Query<Row<C>, unknown> {
    return query((db, p: Record<string, Value>) =>
      db.insertInto<string>(this.name).values(pick(p, Object.keys(this.columns))),
    );
  }

  /** Inserts the row. If its primary key is taken, only the named columns change. */
  upsert(...columns: (keyof C & string)[]): Query<Row<C>, unknown> {
    return query((db, p: Record<string, Value>) =>
      db
        .insertInto<string>(this.name)
        .values(pick(p, Object.keys(this.columns)))
        .onConflict((conflict) =>
          conflict
            .columns(this.key)
            .doUpdateSet(Object.fromEntries(columns.map((column) => [column, sql.ref<Value>(`excluded.${column}`)]))),
        ),
    );
  }
}
