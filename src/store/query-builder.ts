// The build bundles kysely, so no type that the package exports may lead here.
import {
  type Compilable,
  DefaultQueryExecutor,
  PostgresAdapter,
  PostgresQueryCompiler,
  QueryCreator,
  type QueryExecutorProvider,
  SqliteAdapter,
  SqliteQueryCompiler,
} from "kysely";
import { type Dialect, Query } from "./query.js";

/** Kysely only writes the SQL. Our own connections run it, from prepared statements. */
const noConnection = { provideConnection: () => Promise.reject(new Error("A query runs in a store transaction.")) };

const executors: Record<Dialect, DefaultQueryExecutor> = {
  sqlite: new DefaultQueryExecutor(new SqliteQueryCompiler(), new SqliteAdapter(), noConnection),
  postgres: new DefaultQueryExecutor(new PostgresQueryCompiler(), new PostgresAdapter(), noConnection),
};

/** Builds queries and compiles raw `sql`, without the drivers and migrations that the class `Kysely` would bring. */
type Builder<Tables> = QueryCreator<Tables> & QueryExecutorProvider;

/** Gives the function that declares queries over these tables. See `query` in schema.ts. */
export const queriesOver =
  <Tables>() =>
  <Row, Parameters = object>(build: (db: Builder<Tables>, parameters: Parameters) => Compilable<Row>) =>
    new Query<Parameters, Row>((dialect, parameters) => {
      const executor = executors[dialect];
      const db = Object.assign(new QueryCreator<Tables>({ executor }), { getExecutor: () => executor });
      return build(db, parameters).compile();
    });
