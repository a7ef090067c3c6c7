// A new store has fresh budgets and no pauses, so this machine notes which store each policy has used.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { StoreFault } from "./connection.js";
import { DEFAULT_FILE, type DurableLocation, findUp, nameOf, projectFolder } from "./location.js";
import type { StateFolder } from "./state-folder.js";

/** Tests make such stores by the hundred, under one policy. */
const isTemporary = (path: string) => path.startsWith(tmpdir() + sep);

/** A policy is known again by its file. One that is an object, or was copied, is known by its agent and wallet. */
export interface StoreUsers {
  files?: readonly string[];
  policies?: readonly { agent: string; wallet?: string | undefined }[];
}

export class PolicyStores {
  readonly #files: string[];
  readonly #spenders: string[];

  constructor(
    { files = [], policies = [] }: StoreUsers,
    private readonly state: StateFolder,
  ) {
    this.#files = files.map((file) => resolve(file));
    this.#spenders = policies.flatMap(({ agent, wallet }) => (wallet ? `agent ${agent} with wallet ${wallet}` : []));
  }

  /** The store of a process that names none: the nearest one above it, else the one that its policies have used. */
  findDefault(): string {
    const ofPolicy = (file: string) => [this.#usedBy(file), findUp(DEFAULT_FILE, dirname(file))];
    const candidates = [findUp(DEFAULT_FILE, process.cwd()), ...this.#files.flatMap(ofPolicy)];
    const found = candidates.find((file) => file !== undefined && existsSync(file));
    return found ?? join(projectFolder(process.cwd(), this.#files), DEFAULT_FILE);
  }

  /** Throws if a policy has used a store other than this one, which does not exist yet. */
  requireNoOther(location: DurableLocation): void {
    const name = nameOf(location);
    // A mistyped database does not connect, and tests make a schema for each case.
    const spenders = location.kind === "sqlite" ? this.#spendersOn(name) : [];
    for (const user of [...this.#lasting(name), ...spenders]) {
      const used = this.#usedBy(user) ?? name;
      if (used === name) continue;
      const remedy = "Name that one, or start afresh with `intercept store create --store <the new one>`";
      throw new StoreFault(`does not exist, and ${user} has used another, ${used}. ${remedy}`);
    }
  }

  remember(location: DurableLocation, isDefault: boolean): void {
    const name = nameOf(location);
    try {
      for (const user of [...(isDefault ? this.#files : this.#lasting(name)), ...this.#spendersOn(name)])
        if (this.#usedBy(user) !== name) this.state.writeNote(`policy ${user}`, name);
    } catch {
      // The high-water mark is kept in the same folder, and reports its faults.
    }
  }

  #lasting(store: string): string[] {
    return this.#files.filter((file) => !isTemporary(file) && !isTemporary(store));
  }

  #spendersOn(store: string): string[] {
    return isTemporary(store) ? [] : this.#spenders;
  }

  #usedBy(user: string): string | undefined {
    return this.state.readNote(`policy ${user}`);
  }
}
