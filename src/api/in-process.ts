import { readInput } from "./input.js";
import { type Operation, type Table, callHandler } from "./operation.js";
import type { EngineOperations, OPERATIONS } from "./operations/index.js";
import type { Backend } from "./sdk.js";

/** Checks the input of each operation in these tables, and runs it in an engine of this process. */
export const inProcess = <Group extends keyof typeof OPERATIONS>(
  tables: Record<Group, Table>,
  engine: Pick<EngineOperations, NoInfer<Group> | "subscribe" | "close">,
): Backend => ({
  isRemote: false,
  run({ group, name }, input) {
    const operation = tables[group as Group][name] as Operation;
    return callHandler(engine[group as Group], name, operation, readInput(operation.input, input, "input"));
  },
  subscribe: (listener) => engine.subscribe(listener),
  close: () => engine.close(),
});
